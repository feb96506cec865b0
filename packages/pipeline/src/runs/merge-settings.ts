import type { Bounds } from "../language/graph/pipeline.js";
import { RunError } from "../record/run-error.js";
import type { RunSettings } from "../record/settings.js";
import type { ResumeOptions } from "./options.js";

const BOUNDS = ["maxVisits", "maxCostUsd", "maxTokensTotal", "maxDurationMs"] as const;

/** The settings that a run had, with those that are given again in their place. */
export function mergeSettings(kept: RunSettings, options: ResumeOptions): RunSettings {
  const { permissions, model, forceModel } = options;
  const newModel = model !== undefined || forceModel !== undefined;
  return {
    ...kept,
    model: model ?? kept.model,
    // A model that is given anew would be no use under the old one's provider, or behind an old --force-model.
    provider: options.provider ?? (newModel ? undefined : kept.provider),
    forceModel: forceModel ?? (model !== undefined && kept.forceModel !== undefined ? model : kept.forceModel),
    roles: options.roles ?? kept.roles,
    systemPrompt: options.systemPrompt ?? kept.systemPrompt,
    instructions: options.instructions ?? kept.instructions,
    defaultCommandTimeoutMs: options.defaultCommandTimeoutMs ?? kept.defaultCommandTimeoutMs,
    autoApprove: options.autoApprove ?? kept.autoApprove,
    bounds: { ...kept.bounds, ...givenBounds(options) },
    permissions: {
      ...kept.permissions,
      ...defined(typeof permissions === "string" ? { mode: permissions } : permissions),
    },
    sandbox: options.sandbox ?? kept.sandbox,
    sandboxSettings: options.sandboxSettings ?? kept.sandboxSettings,
    allowNetwork: options.allowNetwork ?? kept.allowNetwork,
    memory: options.memory ?? kept.memory,
    memoryTokens: options.memoryTokens ?? kept.memoryTokens,
    notify: options.notify ?? kept.notify,
  };
}

function defined(fields: object = {}): object {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
}

/** The bounds that are set, checked and fit for the journal. */
export function givenBounds(options: Bounds): Bounds {
  return Object.fromEntries(
    BOUNDS.flatMap((name) => {
      const limit = options[name];
      if (limit === undefined) return [];
      if (!(limit >= 0)) throw new RunError("not_ready", `${name} must be a number, 0 or more, not ${limit}.`);
      // JSON has no Infinity, and the null that it would become is no limit at all but zero.
      return [[name, Math.min(limit, Number.MAX_SAFE_INTEGER)]];
    }),
  );
}

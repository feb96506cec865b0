import type { PermissionMode, ProfileName, SandboxKind, SessionSummary } from "@attractor/agent";
import type { Config } from "@attractor/config";
import { getModelInfo, type ReasoningEffort } from "@attractor/llm";
import { type AgentSettings, agentSettings } from "./agent-settings.js";
import { chooseModel } from "./choose-model.js";
import { createClient } from "./create-client.js";

/** The flags that govern models. None has a default, so that `resume` can tell which were given again. */
export interface ModelFlags {
  readonly model?: string;
  readonly provider?: string;
  readonly permissions?: PermissionMode;
  readonly allow?: readonly string[];
  readonly deny?: readonly string[];
  readonly sandbox?: SandboxKind;
  readonly allowNetwork?: boolean;
  readonly maxCost?: number;
  readonly maxTokensTotal?: number;
}

/** The flags that a session keeps for its resume. */
export interface KeptFlags extends ModelFlags {
  readonly profile?: ProfileName;
  readonly effort?: ReasoningEffort;
  readonly contextWindow?: number;
  readonly maxTurns?: number;
  readonly until?: string;
  readonly untilMarker?: string;
  readonly maxIterations?: number;
  /** The settings that have no flag, as they were when the session began. */
  readonly settings?: AgentSettings;
}

/** Flags with which a session can be opened. */
export interface SettledFlags extends KeptFlags {
  readonly model: string;
}

/** What went with one model, and does not hold for another. */
const UNTUNED = { provider: undefined, profile: undefined, contextWindow: undefined };

/** A new session's flags, completed from the settings, which were read with these flags as their last layer. */
export async function newSessionFlags(config: Config, flags: KeptFlags): Promise<SettledFlags> {
  const { permissions, sandbox, limits } = config.settings;
  const client = createClient(config);
  const target = await chooseModel(config, client).finally(() => client.close());
  return {
    ...flags,
    ...target,
    permissions: permissions.mode ?? "ask",
    allow: permissions.allow,
    deny: permissions.deny,
    sandbox: sandbox.kind,
    allowNetwork: sandbox.allow_network,
    maxCost: limits.max_cost,
    maxTokensTotal: limits.max_tokens_total,
    maxTurns: limits.max_turns,
    settings: agentSettings(config),
  };
}

/** The flags that a stored session had, except those that are given again. */
export function resumedFlags(config: Config, summary: SessionSummary, given: KeptFlags): SettledFlags {
  const stored = summary.metadata?.flags;
  const earlier: KeptFlags = typeof stored === "object" ? { ...stored } : {};
  return {
    ...earlier,
    model: keptModel(config, earlier.model, summary.model),
    provider: summary.provider,
    ...(given.model !== undefined && UNTUNED),
    ...given,
    allow: [...(earlier.allow ?? []), ...(given.allow ?? [])],
    deny: [...(earlier.deny ?? []), ...(given.deny ?? [])],
  };
}

/** The flags after the user has changed some of them during a session. */
export function changedFlags(flags: SettledFlags, changes: KeptFlags): SettledFlags {
  return { ...flags, ...(changes.model !== undefined && UNTUNED), ...changes };
}

/** A name brings its temperature and window along, so it is kept while it still stands for the session's model. */
function keptModel(config: Config, name: string | undefined, id: string): string {
  const named = name === undefined ? undefined : createClient(config).models.get(name);
  return name !== undefined && named && (named.model === id || getModelInfo(named.model)?.id === id) ? name : id;
}

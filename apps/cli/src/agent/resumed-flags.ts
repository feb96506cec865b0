import type { SessionSummary } from "@attractor/agent";
import { type Config, createClient } from "@attractor/config";
import { getModelInfo } from "@attractor/llm";
import type { KeptFlags } from "./session-flags.js";

/** The flags that a stored session had, except those that are given again. */
export function resumedFlags(
  config: Config,
  summary: SessionSummary,
  given: KeptFlags,
): KeptFlags & { readonly model: string } {
  const stored = summary.metadata?.flags;
  const earlier: KeptFlags = typeof stored === "object" ? { ...stored } : {};
  return {
    ...earlier,
    model: keptModel(config, earlier.model, summary.model),
    provider: summary.provider,
    ...(given.model !== undefined && { provider: undefined, profile: undefined, contextWindow: undefined }),
    ...given,
    allow: [...(earlier.allow ?? []), ...(given.allow ?? [])],
    deny: [...(earlier.deny ?? []), ...(given.deny ?? [])],
  };
}

/** A name brings its temperature and window along, so it is kept while it still stands for the session's model. */
function keptModel(config: Config, name: string | undefined, id: string): string {
  const named = name === undefined ? undefined : createClient(config).models.get(name);
  return name !== undefined && named && (named.model === id || getModelInfo(named.model)?.id === id) ? name : id;
}

import { findSession } from "@attractor/agent";
import { type Config, createClient } from "@attractor/config";
import { getModelInfo } from "@attractor/llm";
import type { Store } from "@attractor/store";
import { readSettings, warnOfWaiting } from "../settings.js";
import { UsageError } from "../usage-error.js";
import { openSession } from "./open-session.js";
import { readPrompt } from "./read-prompt.js";
import { runHeadless } from "./run-headless.js";
import type { KeptFlags, SessionFlags } from "./session-flags.js";

/** Goes on with a stored session, under the flags that it had, except those that are given again. */
export async function resumeSession(store: Store, idOrPrefix: string, flags: SessionFlags): Promise<void> {
  const { id, parentId, summary } = findSession(store, idOrPrefix);
  const { prompt: promptFlag, json, ...given } = flags;
  if (parentId !== undefined) throw new UsageError(`${id} is a part of ${parentId}. Resume that instead.`);
  if (summary.status === "new" && promptFlag === undefined)
    throw new UsageError(`${id} has had no input. Add -p PROMPT.`);

  const stored = summary.metadata?.flags;
  const earlier: KeptFlags = typeof stored === "object" ? { ...stored } : {};
  const { workingDirectory } = summary;
  const config = readSettings({ workspace: workingDirectory, flags });
  warnOfWaiting(config);
  const kept = {
    ...earlier,
    // A goal belongs to the prompt that it came with.
    ...(promptFlag !== undefined && { until: undefined, untilMarker: undefined }),
    model: keptModel(config, earlier.model, summary.model),
    provider: summary.provider,
    ...(given.model !== undefined && { provider: undefined, profile: undefined, contextWindow: undefined }),
    ...given,
    allow: [...(earlier.allow ?? []), ...(given.allow ?? [])],
    deny: [...(earlier.deny ?? []), ...(given.deny ?? [])],
  };
  const prompt = promptFlag && (await readPrompt(promptFlag));
  const session = await openSession({ store, config, id, workingDirectory }, kept);
  await runHeadless(session, config, { ...kept, prompt, json });
}

/** A name brings its temperature and window along, so it is kept while it still stands for the session's model. */
function keptModel(config: Config, name: string | undefined, id: string): string {
  const named = name === undefined ? undefined : createClient(config).models.get(name);
  return name !== undefined && named && (named.model === id || getModelInfo(named.model)?.id === id) ? name : id;
}

import { findSession } from "@attractor/agent";
import type { Store } from "@attractor/store";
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
  const kept = {
    ...earlier,
    // A goal belongs to the prompt that it came with.
    ...(promptFlag !== undefined && { until: undefined, untilMarker: undefined }),
    model: summary.model,
    provider: summary.provider,
    ...(given.model !== undefined && { provider: undefined, profile: undefined, contextWindow: undefined }),
    ...given,
    allow: [...(earlier.allow ?? []), ...(given.allow ?? [])],
    deny: [...(earlier.deny ?? []), ...(given.deny ?? [])],
  };
  const prompt = promptFlag && (await readPrompt(promptFlag));
  const session = await openSession({ store, id, workingDirectory: summary.workingDirectory }, kept);
  await runHeadless(session, { ...kept, prompt, json });
}

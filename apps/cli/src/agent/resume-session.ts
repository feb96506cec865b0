import { findSession } from "@attractor/agent";
import { openSession, resumedFlags } from "@attractor/host";
import type { Store } from "@attractor/store";
import { sessionLogger } from "../log.js";
import { readSettings, warn, warnOfWaiting } from "../settings.js";
import { hasTerminal } from "../terminal/has-terminal.js";
import { UsageError } from "../usage-error.js";
import { attendSession } from "./attend-session.js";
import { readPrompt } from "./read-prompt.js";
import { runHeadless } from "./run-headless.js";
import type { SessionFlags } from "./session-flags.js";

/** Goes on with a stored session: with the person at the terminal, unless it has a prompt or a goal to work on. */
export async function resumeSession(store: Store, idOrPrefix: string, flags: SessionFlags): Promise<void> {
  const { id, parentId, summary } = findSession(store, idOrPrefix);
  const { prompt: promptFlag, json, ...given } = flags;
  if (parentId !== undefined) throw new UsageError(`${id} is a part of ${parentId}. Resume that instead.`);

  const { workingDirectory } = summary;
  const config = readSettings({ workspace: workingDirectory, flags });
  warnOfWaiting(config);
  const place = { store, config, id, workingDirectory, onEvent: sessionLogger(config.settings, warn) };
  // A goal belongs to the prompt that it came with.
  const withoutGoal = promptFlag !== undefined && { until: undefined, untilMarker: undefined };
  const kept = resumedFlags(config, summary, { ...withoutGoal, ...given });
  const hasTask = (promptFlag ?? kept.until ?? kept.untilMarker) !== undefined;
  if (!hasTask && !json && hasTerminal()) return attendSession(place, kept);

  if (summary.status === "new" && promptFlag === undefined)
    throw new UsageError(`${id} has had no input. Add -p PROMPT.`);
  const prompt = promptFlag && (await readPrompt(promptFlag));
  await runHeadless(await openSession(place, kept, warn), config, { ...kept, prompt, json });
}

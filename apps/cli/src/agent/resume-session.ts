import { findSession } from "@attractor/agent";
import { openSession, resumedFlags } from "@attractor/host";
import type { Store } from "@attractor/store";
import type { SessionFlags } from "../flags/session-flags.js";
import { sessionLogger } from "../settings/log.js";
import { readSettings, warn, warnOfWaiting } from "../settings/read-settings.js";
import { UsageError } from "../terminal/errors.js";
import { hasTerminal } from "../terminal/print.js";
import { runInteractiveSession } from "./interactive-session.js";
import { readPrompt, runHeadless } from "./run-headless.js";

/** Goes on with a stored session: with the person at the terminal, unless it has a prompt or a goal to work on. */
export async function resumeSession(store: Store, idOrPrefix: string, flags: SessionFlags): Promise<void> {
  const { id, parentId, summary } = findSession(store, idOrPrefix);
  const { prompt: promptFlag, json, ...given } = flags;
  if (parentId !== undefined) throw new UsageError(`${id} is a part of ${parentId}. Resume that instead.`);

  const { workingDirectory } = summary;
  const config = readSettings({ workspace: workingDirectory, flags });
  warnOfWaiting(config);
  const setup = { store, config, id, workingDirectory, onEvent: sessionLogger(config.settings, warn) };
  // A goal belongs to the prompt that it came with.
  const withoutGoal = promptFlag !== undefined && { until: undefined, untilMarker: undefined };
  const resolved = resumedFlags(config, summary, { ...withoutGoal, ...given });
  const hasTask = (promptFlag ?? resolved.until ?? resolved.untilMarker) !== undefined;
  if (!hasTask && !json && hasTerminal()) return runInteractiveSession(setup, resolved);

  if (summary.status === "new" && promptFlag === undefined)
    throw new UsageError(`${id} has had no input. Add -p PROMPT.`);
  const prompt = promptFlag && (await readPrompt(promptFlag));
  await runHeadless(await openSession(setup, resolved, warn), store, config, { ...resolved, prompt, json });
}

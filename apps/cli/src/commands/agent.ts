import { existsSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import { sessionsIn } from "@attractor/agent/internal";
import { newSessionFlags, openSession } from "@attractor/host";
import type { Store } from "@attractor/store";
import type { Command } from "commander";
import { runInteractiveSession } from "../agent/interactive-session.js";
import { resumeSession } from "../agent/resume-session.js";
import { readPrompt, runHeadless } from "../agent/run-headless.js";
import { cwdFlag, jsonFlag, refuseStrayWords } from "../flags/common.js";
import { addModelFlags } from "../flags/run-flags.js";
import { addSessionFlags, type SessionFlags } from "../flags/session-flags.js";
import { sessionLogger } from "../settings/log.js";
import { warn, warnOfWaiting, withStore } from "../settings/read-settings.js";
import { UsageError } from "../terminal/errors.js";
import { hasTerminal } from "../terminal/print.js";

export function define(command: Command): void {
  refuseStrayWords(command, "A prompt goes after -p, in quotes.");
  addModelFlags(addSessionFlags(command))
    .option("-c, --continue", "go on with the latest session of the workspace")
    .addOption(cwdFlag())
    .addOption(jsonFlag("event"))
    .action(agent);
}

async function agent(given: SessionFlags & { readonly cwd?: string; readonly continue?: boolean }): Promise<void> {
  const { cwd = ".", continue: continues, ...sessionFlags } = given;
  const { prompt: promptFlag, json, ...flags } = sessionFlags;
  const sources = { workspace: cwd, flags };
  if (continues) return withStore((store) => resumeSession(store, latestSession(store, cwd), sessionFlags), sources);
  if (promptFlag === undefined && (json || flags.until || flags.untilMarker || !hasTerminal())) {
    throw new UsageError('Say what to do: attractor agent -p "Fix the failing test".');
  }
  if (flags.maxIterations && !flags.until && !flags.untilMarker) {
    throw new UsageError("--max-iterations needs --until or --until-marker.");
  }
  const prompt = promptFlag && (await readPrompt(promptFlag));
  await withStore(async (store, config) => {
    warnOfWaiting(config);
    const resolved = await newSessionFlags(config, flags);
    const setup = { store, config, workingDirectory: resolve(cwd), onEvent: sessionLogger(config.settings, warn) };
    if (prompt === undefined) await runInteractiveSession(setup, resolved);
    else await runHeadless(await openSession(setup, resolved, warn), store, config, { ...resolved, prompt, json });
  }, sources);
}

function latestSession(store: Store, cwd: string): string {
  const folder = existsSync(cwd) ? realpathSync(cwd) : resolve(cwd);
  const [latest] = sessionsIn(store, folder);
  if (latest) return latest.id;
  throw new UsageError(`There is no session to continue in ${folder}. Start one with: attractor agent`);
}

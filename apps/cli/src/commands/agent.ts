import { resolve } from "node:path";
import type { Command } from "commander";
import { newSessionFlags, openSession } from "../agent/open-session.js";
import { readPrompt } from "../agent/read-prompt.js";
import { runHeadless } from "../agent/run-headless.js";
import { addSessionFlags, type SessionFlags } from "../agent/session-flags.js";
import { addModelFlags } from "../model-flags.js";
import { UsageError } from "../usage-error.js";
import { withStore } from "../with-store.js";

export function define(command: Command): void {
  addModelFlags(addSessionFlags(command))
    .option("--cwd <dir>", "the workspace (default: the current directory)")
    .option("--json", "print one JSON event a line")
    .action(agent);
}

async function agent(given: SessionFlags & { readonly cwd?: string }): Promise<void> {
  const { prompt: promptFlag, json, cwd = ".", ...flags } = given;
  if (promptFlag === undefined) throw new UsageError('Say what to do: attractor agent -p "Fix the failing test".');
  if (flags.maxIterations && !flags.until && !flags.untilMarker) {
    throw new UsageError("--max-iterations needs --until or --until-marker.");
  }
  const prompt = await readPrompt(promptFlag);
  await withStore(
    async (store, config) => {
      const kept = await newSessionFlags(config, flags);
      const session = await openSession({ store, config, workingDirectory: resolve(cwd) }, kept);
      await runHeadless(session, config, { ...kept, prompt, json });
    },
    { workspace: cwd, flags },
  );
}

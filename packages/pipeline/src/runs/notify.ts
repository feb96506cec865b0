import { LocalExecutionEnvironment } from "@attractor/agent";
import { messageOf, tailOf } from "@attractor/agent/internal";
import type { RunResult } from "../record/events.js";
import type { RunScope } from "./run-scope.js";

const TIMEOUT_MS = 60_000;

/** Runs the user's command for a run that has paused or ended. It gets the result in variables and as JSON on its input. */
export async function notify(run: RunScope, result: RunResult): Promise<void> {
  const { notify: command, cwd, simulate } = run.settings;
  // The command may deploy or announce on success, and a simulation's success is invented.
  if (!command || simulate) return;
  const environment = new LocalExecutionEnvironment({ workingDirectory: cwd, env: run.services.env, envPolicy: "all" });
  const warn = (problem: string): void =>
    run.emit({ type: "warning", message: `The notify command failed: ${problem}` });
  try {
    const { exitCode, stderr } = await environment.execCommand(command, {
      timeoutMs: TIMEOUT_MS,
      maskOutput: () => run.masker.stream(),
      stdin: JSON.stringify(result),
      env: {
        ATTRACTOR_RUN_ID: run.id,
        ATTRACTOR_RUN_STATUS: result.status,
        ATTRACTOR_RUN_REASON: tailOf(result.reason ?? "", 4000).replaceAll("\0", ""),
        ATTRACTOR_RUN_DIR: result.runDir,
      },
    });
    if (exitCode !== 0) warn(`it exited with status ${exitCode}. ${tailOf(stderr.trim(), 500)}`);
  } catch (error) {
    warn(messageOf(error));
  } finally {
    await environment.cleanup();
  }
}

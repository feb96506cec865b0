import { spawn } from "node:child_process";
import { setImmediate } from "node:timers/promises";
import { ExitStatus } from "../terminal/errors.js";
import { print, printError, printJson } from "../terminal/print.js";

const MARK = "ATTRACTOR_DETACHED";

/** Whether this process is the background half of a `--detach`. The mark is removed, so that no command inherits it. */
export function takeDetachedMark(): boolean {
  const marked = process.env[MARK] === "1" && process.send !== undefined;
  delete process.env[MARK];
  return marked;
}

/** Tells the foreground half that the run has begun, and lets it go. */
export function releaseForeground(firstEvent: object): void {
  process.send?.(firstEvent, () => process.connected && process.disconnect());
}

/** Runs this very command again in the background. Until its run has begun, its errors and its exit status are ours. */
export function detach(json: boolean): Promise<void> {
  const child = spawn(process.execPath, [...process.execArgv, ...process.argv.slice(1)], {
    detached: true,
    env: { ...process.env, [MARK]: "1" },
    stdio: ["ignore", "ignore", "pipe", "ipc"],
  });
  child.stderr?.pipe(process.stderr);
  return new Promise((resolve, reject) => {
    child.on("error", reject);
    const onClose = (code: number | null): void => {
      process.exitCode = code || ExitStatus.notStarted;
      resolve();
    };
    child.on("close", onClose);
    child.once("message", async (event: { runId: string }) => {
      child.off("close", onClose).unref();
      await setImmediate();
      child.stderr?.destroy();
      announceDetached(event, json, "in the background", event.runId);
      resolve();
    });
  });
}

/** Prints the id or the first event of a run that goes on without this command, and how to follow it. */
export function announceDetached(opening: { runId: string }, json: boolean, where: string, reference: string): void {
  if (json) printJson(opening);
  else print(opening.runId);
  printError(`It goes on ${where}. Follow it with: attractor logs -f ${reference}`);
}

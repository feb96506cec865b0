import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import type { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { watchProcessGroup } from "./process-groups.js";
import { bashPath, type Launch } from "./run-process.js";
import { cleanUpOnExit, KILL_MARKED, MARK_VARIABLE } from "./watchdog.js";

/** A program that runs until it is stopped, and is spoken to on its standard streams. */
export interface RunningProgram {
  readonly stdin: Writable;
  readonly stdout: Readable;
  /** Resolves when it has ended, with how it did and the end of its standard error. */
  readonly exited: Promise<{ readonly code: number | null; readonly signal: string | null; readonly stderr: string }>;
  /** Sentences on the connections that a sandbox has not made for it so far. */
  refusals?(): string[];
  /** Ends it and all that it has started. */
  stop(): Promise<void>;
}

const STDERR_KEPT = 4000;
/** How long its last words are waited for, while a child of its own holds the pipe open. */
const DRAIN_MS = 150;
/** A program that has something to save is given time for that before it is stopped. */
const GRACE_MS = 50;
/** The program waits for a first line, which we send once the watchdog knows of it. If we die first, it never runs. */
const GATE = 'read -r _ && exec "$@"';

/**
 * Starts a program none of whose processes outlives us. Those that leave its process group are found by a variable
 * that they inherit, unless it `isContained` in a process table that ends as a whole.
 */
export async function spawnProgram({ argv, cwd, env }: Launch, isContained: boolean): Promise<RunningProgram> {
  const mark = crypto.randomUUID();
  const child = spawn(bashPath(), ["--norc", "-p", "-c", GATE, "bash", ...argv], {
    cwd,
    env: { ...env, [MARK_VARIABLE]: mark },
    detached: true,
  });
  if (child.pid === undefined) throw (await once(child, "error"))[0];
  const group = watchProcessGroup(child.pid);
  const unwatch = isContained ? undefined : cleanUpOnExit({ mark });
  // A write fails only when the program has gone, which `exited` tells.
  child.stdin.on("error", () => undefined).write("\n");

  let stderr = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    stderr = (stderr + text).slice(-STDERR_KEPT);
  });
  const drained = new Promise((resolve) => child.stderr.once("close", resolve));
  const exited = once(child, "exit").then(async () => {
    await Promise.race([drained, sleep(DRAIN_MS, undefined, { ref: false })]);
    return { code: child.exitCode, signal: child.signalCode, stderr };
  });

  return {
    stdin: child.stdin,
    stdout: child.stdout,
    exited,
    async stop() {
      child.stdin.end();
      await group.end(GRACE_MS);
      if (unwatch) await killMarked(mark).then(unwatch);
      child.stdout.destroy();
      child.stderr.destroy();
    },
  };
}

function killMarked(mark: string): Promise<void> {
  const args = ["--norc", "-c", `${KILL_MARKED}\nkill_marked "$0"`, mark];
  const env = { PATH: `/usr/bin:/bin:${process.env.PATH ?? ""}` };
  // It fails when there is nothing left to kill.
  return new Promise((resolve) => execFile(bashPath(), args, { cwd: "/", env }, () => resolve()));
}

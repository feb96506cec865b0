import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf } from "../environment/system-error.js";
import { cleanUpOnExit } from "./watchdog.js";

const GRACE_MS = 2000;
const POLL_MS = 15;
const SWEEP_MS = 1000;

/** A process group that does not outlive us. */
export interface ProcessGroup {
  /** Resolves to whether the group was gone within the time. */
  endsWithin(milliseconds: number): Promise<boolean>;
  /** Sends SIGTERM, then SIGKILL to whatever is left after the grace, two seconds by default, even if the leader has gone. */
  end(graceMs?: number): Promise<void>;
}

/** Takes charge of the group of a child that was spawned with `detached`. `onGone` is called once, when it is empty. */
export function watchProcessGroup(id: number, onGone?: () => void): ProcessGroup {
  const unwatch = cleanUpOnExit({ group: id });
  let gone = false;
  let ending: Promise<void> | undefined;
  // The system reuses the id of an empty group, so we must notice that soon, and never signal it again.
  const sweep = setInterval(() => signal(id, 0) || forget(), SWEEP_MS).unref();

  function forget(): void {
    if (gone) return;
    gone = true;
    clearInterval(sweep);
    unwatch();
    onGone?.();
  }

  async function endsWithin(milliseconds: number): Promise<boolean> {
    const deadline = performance.now() + milliseconds;
    while (!gone && signal(id, 0) && !holdsOnlyZombies(id)) {
      if (performance.now() >= deadline) return false;
      await sleep(POLL_MS);
    }
    forget();
    return true;
  }

  async function end(graceMs: number): Promise<void> {
    if (gone) return;
    signal(id, "SIGTERM");
    if (await endsWithin(graceMs)) return;
    signal(id, "SIGKILL");
    await endsWithin(GRACE_MS);
    forget();
  }

  return { endsWithin, end: (graceMs = GRACE_MS) => (ending ??= end(graceMs)) };
}

function signal(group: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-group, name);
  } catch (error) {
    if (codeOf(error) === "ESRCH" || codeOf(error) === "EPERM") return false;
    throw error;
  }
}

/** In a container whose first process reaps no orphans, the dead stay in their group for ever. */
function holdsOnlyZombies(group: number): boolean {
  if (process.platform !== "linux") return false;
  const states = readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .map(statusOf)
    .filter((status) => status?.group === group);
  return states.length > 0 && states.every((status) => status?.state === "Z");
}

function statusOf(pid: string): { state: string | undefined; group: number } | undefined {
  try {
    const line = readFileSync(`/proc/${pid}/stat`, "latin1");
    const [state, , group] = line.slice(line.lastIndexOf(")") + 2).split(" ", 3);
    return { state, group: Number(group) };
  } catch {
    return undefined;
  }
}

import { spawnSync } from "node:child_process";

/** A dead process that nobody has reaped does not count as running. */
export function isRunning(pid) {
  const state = spawnSync("ps", ["-o", "stat=", "-p", String(Number(pid))], { encoding: "utf8" });
  if (state.error) throw state.error;
  return /^\s*[^Z\s]/.test(state.stdout);
}

export const eventually = { timeout: 15_000, interval: 25 };

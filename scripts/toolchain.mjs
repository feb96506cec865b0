// Runs the workspace's tools on a machine that has only Node and npm.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

const { packageManager } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const NO_TELEMETRY = { TURBO_TELEMETRY_DISABLED: "1", TURBO_NO_UPDATE_NOTIFIER: "1", DO_NOT_TRACK: "1" };

/** Runs a program in the repository's root with its output on stderr, and exits if it fails. */
export function run(program, args, env = process.env) {
  const { status, error } = spawnSync(program, args, {
    cwd: root,
    env: { ...env, ...NO_TELEMETRY },
    stdio: ["ignore", process.stderr, process.stderr],
  });
  if (error) console.error(`Could not run ${program}: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
}

let installed;

/** Runs the pinned pnpm: the installed one if it is that version, otherwise through npx. */
export function pnpm(args, env = process.env) {
  installed ??= spawnSync("pnpm", ["--version"], { cwd: root, env, encoding: "utf8" }).stdout?.trim();
  if (`pnpm@${installed}` === packageManager) run("pnpm", args, env);
  else run("npx", ["--yes", packageManager, ...args], env);
}

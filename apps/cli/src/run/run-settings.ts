import type { Config } from "@attractor/config";
import { readRun } from "@attractor/pipeline";
import type { Store } from "@attractor/store";
import type { RunFlags } from "../flags/run-flags.js";
import { readSettings } from "../settings/read-settings.js";

/** The settings of the project that a stored run works in, wherever the command is typed. */
export function settingsOfRun(store: Store, reference: string, flags: RunFlags): Config {
  const { cwd, worktree } = readRun(store, reference);
  return readSettings({ workspace: worktree?.repository ?? cwd, flags });
}

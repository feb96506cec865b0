import type { Command } from "commander";
import { cwdFlag, jsonFlag, logsRootFlag } from "../common-flags.js";
import { addModelFlags } from "../model-flags.js";
import { addRunFlags, type RunFlags } from "./run-flags.js";

/** The flags of a new run, which `run` and `do` share. */
export interface StartFlags extends RunFlags {
  readonly cwd?: string;
  readonly worktree?: boolean;
  readonly snapshots: boolean;
  readonly logsRoot?: string;
}

export function addStartFlags(command: Command): Command {
  command
    .addOption(cwdFlag())
    .option("--worktree", "work on a new git branch in a folder of its own, with a commit for each stage");
  return addRunFlags(addModelFlags(command))
    .option("--no-snapshots", "keep no history of the workspace, and so no diff or fork")
    .addOption(logsRootFlag())
    .addOption(jsonFlag("event"));
}

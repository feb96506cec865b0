import type { Command } from "commander";
import { collect, parseCount } from "../flag-values.js";
import { addModelFlags } from "../model-flags.js";

/** The flags of a command that runs pipelines for its clients. */
export function addServiceFlags(command: Command): Command {
  command
    .option("--root <dir>", "a folder in which runs may work (repeatable; default: the current directory)", collect)
    .option("--concurrency <count>", "how many runs work at once (default: 4)", parseCount);
  return addModelFlags(command.optionsGroup("For its runs:")).optionsGroup("Options:");
}

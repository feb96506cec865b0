import { type Command, Option } from "commander";
import { UsageError } from "../terminal/errors.js";
import { collectPair, parseCount, parseText } from "./values.js";

export const PIPELINE_ARGUMENT = "a pipeline's file, or the name of a ready-made one";

/** What a run is given besides its pipeline. */
export interface InputFlags {
  readonly goal?: string;
  readonly var?: Record<string, string>;
}

export function goalFlag(): Option {
  return new Option("--goal <text>", "what the run is for, in place of the pipeline's goal");
}

export function varFlag(): Option {
  return new Option("--var <name=value>", "set a variable (repeatable)").argParser(collectPair);
}

/** For a command that examines pipelines as they would be run. */
export function addPipelinesAndInputs(command: Command): Command {
  return command.argument("<file...>", PIPELINE_ARGUMENT).addOption(goalFlag()).addOption(varFlag());
}

export function cwdFlag(meaning = "the workspace (default: the current directory)"): Option {
  return new Option("--cwd <dir>", meaning).argParser(parseText);
}

export function logsRootFlag(): Option {
  return new Option("--logs-root <dir>", "the new run's folder").argParser(parseText);
}

export function limitFlag(usual: number): Option {
  return new Option("--limit <count>", "how many to list").argParser(parseCount).default(usual);
}

/** For a command that prints one result, or else a line for `each` of several. */
export function jsonFlag(each?: string): Option {
  return new Option(
    "--json",
    each ? `print one line of JSON for each ${each}` : "print the result as one line of JSON",
  );
}

/** Has a command refuse words beyond its arguments by naming the flag that they were probably meant for. */
export function refuseStrayWords(command: Command, meant: string): void {
  command.allowExcessArguments().hook("preAction", ({ args, registeredArguments }) => {
    const [stray] = args.slice(registeredArguments.length);
    if (stray !== undefined) throw new UsageError(`Nothing takes the argument "${stray}". ${meant}`);
  });
}

/** Names an item of a `for_each`. */
export function itemFlag(purpose: string): Option {
  return new Option("--item <item>", `${purpose}: its label or number, or OUTER/INNER`).argParser(parseText);
}

import { permissionModes, sandboxKinds } from "@attractor/agent/internal";
import type { ModelFlags } from "@attractor/host";
import { parseDuration } from "@attractor/pipeline/internal";
import { type Command, InvalidArgumentError, Option } from "commander";
import { cwdFlag, jsonFlag, logsRootFlag } from "./common.js";
import { collect, collectPair, parseCount, parseDollars, parseText } from "./values.js";

export function addModelFlags(command: Command): Command {
  return command
    .option("--model <id>", "the model, by id or alias", parseText)
    .option("--provider <name>", "who serves the model, if its id does not say", parseText)
    .addOption(new Option("--permissions <mode>", "what a model may do without asking").choices(permissionModes))
    .option("--allow <rule>", "let calls such as 'shell(npm test)' run without asking (repeatable)", collect)
    .option("--deny <rule>", "never run calls such as 'read(.env)' (repeatable)", collect)
    .addOption(new Option("--sandbox <kind>", "where a model's commands run").choices(sandboxKinds))
    .option("--allow-network", "let sandboxed commands reach the network")
    .option("--max-cost <usd>", "pause when this much is spent (default: 25)", parseDollars)
    .option("--max-tokens-total <count>", "pause when this many tokens are used", parseCount);
}

/** The flags that `run`, `resume` and `fork` share. */
export interface RunFlags extends ModelFlags {
  readonly forceModel?: string;
  readonly answer?: Readonly<Record<string, readonly string[]>>;
  readonly autoApprove?: boolean;
  readonly maxVisits?: number;
  readonly maxDuration?: number;
  readonly memory?: boolean;
  readonly notify?: string;
  readonly detach?: boolean;
  readonly json?: boolean;
}

export const RUN_ARGUMENT = "a run's id, the start of it, or `last`";

export function addRunFlags(command: Command): Command {
  return command
    .option("--force-model <id>", "put every stage on this model, whatever it names", parseText)
    .option("--answer <node=choice>", "answer a gate once; later visits take the next (repeatable)", collectAnswer)
    .option("--auto-approve", "take the first edge of each gate that has no answer")
    .option("--max-visits <count>", "pause before a node is visited more often (default: 100)", parseCount)
    .option("--max-duration <time>", "pause after running this long, such as 8h", parseTime)
    .option("--memory", "use and add to the project's memory, whatever the pipeline says")
    .option("--no-memory", "leave the project's memory alone, whatever the pipeline says")
    .option("--notify <command>", "run this when the run pauses or ends", parseText)
    .option("--detach", "go on in the background, and print the run's id");
}

export function parseTime(text: string): number {
  const ms = parseDuration(text);
  if (ms === undefined) throw new InvalidArgumentError("Write a time such as 90s, 15m, 8h or 30d.");
  return ms;
}

function collectAnswer(text: string, earlier: RunFlags["answer"] = {}): RunFlags["answer"] {
  const answers = new Map(Object.entries(earlier));
  for (const [node, choice] of Object.entries(collectPair(text)))
    answers.set(node, [...(answers.get(node) ?? []), choice]);
  return Object.fromEntries(answers);
}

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

/** The flags of a command that runs pipelines for its clients. */
export function addServiceFlags(command: Command): Command {
  command
    .option("--root <dir>", "a folder in which runs may work (repeatable; default: the current directory)", collect)
    .option("--concurrency <count>", "how many runs work at once (default: 4)", parseCount);
  return addModelFlags(command.optionsGroup("For its runs:")).optionsGroup("Options:");
}

import type { ModelFlags } from "@attractor/host";
import { parseDuration } from "@attractor/pipeline/internal";
import { type Command, InvalidArgumentError } from "commander";
import { collectPair, parseCount, parseText } from "../flag-values.js";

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

import type { GivenAnswer } from "@attractor/pipeline";
import { answerRun, type Question, type RunReport, readRun } from "@attractor/pipeline";
import { shellWord } from "@attractor/tui/text";
import type { Command } from "commander";
import { jsonFlag } from "../flags/common.js";
import { RUN_ARGUMENT } from "../flags/run-flags.js";
import { parseText } from "../flags/values.js";
import { namedRun } from "../run/named-run.js";
import { withStore } from "../settings/read-settings.js";
import { addTemporalFlag, type TemporalFlag, withTemporal } from "../temporal/with-temporal.js";
import { print, printJson } from "../terminal/print.js";

export function define(command: Command): void {
  addTemporalFlag(command)
    .argument("<id>", RUN_ARGUMENT)
    .argument("<answer>", "a choice's key, label or target, or free text; NODE=ANSWER works too")
    .option("--node <node>", "the node that asks, if several questions are open", parseText)
    .addOption(jsonFlag())
    .action(answer);
}

interface AnswerFlags extends TemporalFlag {
  readonly node?: string;
  readonly json?: boolean;
}

type Send = (answer: GivenAnswer) => Question | Promise<Question>;

function answer(id: string, text: string, { node, json, temporal }: AnswerFlags): Promise<void> {
  async function give({ runId, status, questions }: RunReport, send: Send): Promise<void> {
    const named = node === undefined ? questions.find(({ stage }) => text.startsWith(`${stage}=`))?.stage : undefined;
    const value = named === undefined ? text : text.slice(named.length + 1);
    const { stage } = await send({ value, question: node ?? named });
    // On Temporal, a run that has paused needs nobody to go on with it.
    const goesOn = status === "running" || (temporal !== undefined && status === "paused");
    const reference = temporal ? `${runId} --temporal ${shellWord(temporal)}` : runId;
    if (json) printJson({ runId, status: goesOn ? "running" : status, node: stage, value });
    else print(goesOn ? `Answered ${stage}.` : `Answered ${stage}. To go on: attractor resume ${reference}`);
  }
  if (temporal) {
    return withTemporal(temporal, async (runs) => {
      const run = await runs.read(id);
      await give(run, (given) => runs.answer(run.runId, given));
    });
  }
  return withStore((store) => {
    const run = readRun(store, namedRun(store, id, "attend"));
    return give(run, (given) => answerRun(store, run.runId, given));
  });
}

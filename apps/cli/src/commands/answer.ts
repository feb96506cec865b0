import { answerRun, readRun } from "@attractor/pipeline";
import type { Command } from "commander";
import { RUN_ARGUMENT } from "../run/run-flags.js";
import { print, printJson } from "../terminal/print.js";
import { withStore } from "../with-store.js";

export function define(command: Command): void {
  command
    .argument("<id>", RUN_ARGUMENT)
    .argument("<answer>", "a choice's key, label or target, or free text; NODE=ANSWER works too")
    .option("--node <node>", "which question, if several are open")
    .option("--json", "print what was answered as one line of JSON")
    .action(answer);
}

function answer(id: string, text: string, { node, json }: { node?: string; json?: boolean }): Promise<void> {
  return withStore((store) => {
    const { runId, status, questions } = readRun(store, id);
    const named = node === undefined ? questions.find(({ stage }) => text.startsWith(`${stage}=`))?.stage : undefined;
    const value = named === undefined ? text : text.slice(named.length + 1);
    const { stage } = answerRun(store, runId, { value, question: node ?? named });
    if (json) printJson({ runId, status, node: stage, value });
    else print(status === "running" ? `Answered ${stage}.` : `Answered ${stage}. To go on: attractor resume ${runId}`);
  });
}

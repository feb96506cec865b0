import type { Question, RunReport } from "@attractor/pipeline";
import { describeOption } from "@attractor/pipeline/internal";
import {
  formatCost,
  formatSpend,
  formatStageTime,
  formatTable,
  formatTime,
  shellWord,
  shorten,
} from "../text/format.js";
import { harmlessLine } from "../text/harmless.js";
import type { Paint } from "../text/paint.js";
import { outlineOf, quotedLines, stageName } from "./event-lines.js";
import { nestedStages, stageDetail } from "./stage-text.js";
import { runReference, summary } from "./summary.js";

const DETAIL_LENGTH = 300;

/** A run for a person to read: each stage with the reason for what followed, what it all cost, and what to do now. */
export function statusReport(run: RunReport, paint: Paint): string {
  const origin = run.forkedFrom ? [["Forked from:", `${run.forkedFrom.runId}, before ${run.forkedFrom.node}`]] : [];
  const facts = [
    ["Goal:", run.goal],
    ["Plan:", run.plan ? outlineOf(run.plan) : ""],
    ["Workspace:", run.cwd],
    ["Started:", formatTime(run.startedAt)],
    ...origin,
  ];
  const sections = [
    [
      `${paint("bold", harmlessLine(run.name || "Run"))} ${paint("dim", run.runId)}`,
      ...formatTable(facts.filter(([, value]) => value).map((row) => row.map(harmlessLine))),
    ],
    stageLines(run, paint),
    ...costTables(run, paint),
    ...run.questions.map((question) => questionLines(run, question, paint)),
    [summary(run, { paint })],
  ];
  return sections.map((lines) => lines.join("\n")).join("\n\n");
}

function stageLines(run: RunReport, paint: Paint): string[] {
  const stages = nestedStages(run.runId, run.stages);
  const rows = formatTable(
    stages.map((stage) => [
      `${stage.margin}${stage.cursor === "main" ? "" : "  "}${stageName(stage)}`,
      stage.status,
      formatStageTime(stage),
      stage.costUsd > 0 ? formatCost(stage.costUsd) : "",
      shorten(harmlessLine(stageDetail(stage)), DETAIL_LENGTH),
    ]),
  );
  return stages.flatMap(({ route, margin }, index) => [
    rows[index] ?? "",
    ...(route ? [paint("dim", `${margin}    ${harmlessLine(`→ ${route.to}: ${route.explanation}`)}`)] : []),
  ]);
}

function costTables({ costByStage, spendByModel }: RunReport, paint: Paint): string[][] {
  const tables = {
    "Cost by stage": Object.entries(costByStage).map(([node, usd]) => [node, formatCost(usd)]),
    "Cost by model": Object.entries(spendByModel).map(([model, spend]) => [model, formatSpend(spend)]),
  };
  return Object.entries(tables)
    .filter(([, rows]) => rows.length > 0)
    .map(([title, rows]) => [
      paint("bold", title),
      ...formatTable(rows.map((row) => row.map(harmlessLine))).map((line) => `  ${line}`),
    ]);
}

function questionLines(run: RunReport, question: Question, paint: Paint): string[] {
  const { stage, text, type, options, details } = question;
  const command = `attractor answer ${runReference(run)} --node ${shellWord(stage)} ANSWER`;
  return [
    ...(details ? quotedLines(details) : []),
    `${paint("yellow", "?")} ${harmlessLine(`${stage} asks: ${text}`)}`,
    ...(type === "freeform" ? [] : options.map((option) => `  ${harmlessLine(describeOption(option))}`)),
    // The summary of a paused run says how to answer and go on at once.
    ...(run.status === "paused" ? [] : [`Answer with: ${harmlessLine(command)}`]),
  ];
}

import { failureLines } from "@attractor/agent/internal";
import type { ItemDetail, ReportedFan, RunReport } from "@attractor/pipeline";
import { isFinal, unansweredQuestions } from "@attractor/pipeline/internal";
import { askerOf } from "@attractor/pipeline/internal/fold";
import type { Canvas } from "../render/canvas.js";
import { counted, formatCost, formatSpend, formatStageTime, formatTime, shorten, spinnerAt } from "../text/format.js";
import { harmlessOutput } from "../text/harmless.js";
import { clip, hang, padEnd, widthOf, wrap } from "../text/width.js";
import { outlineOf, stageName } from "../views/event-lines.js";
import { failedOutputOf, itemFormatter, notableItems, progressLine } from "../views/item-text.js";
import { isInBranch, MARKS, type NestedStage, nestedStages, stageDetail, type Work } from "../views/stage-text.js";
import { changesOf, HEADLINES, nextSteps, passedOver } from "../views/summary.js";
import type { Activity } from "./activity.js";
import { oneLine } from "./labels.js";

const NAME_WIDTH = 28;
/** A stage's mark, time and cost, with the gaps between them. */
const FIGURES_WIDTH = 19;
const REASON_LENGTH = 4000;
const OUTPUT_LINES = 12;
const ITEMS_SHOWN = 8;

/** A run may have very many stages, so a stage's row is written only when it is in view. */
export type Row = string | (() => string);

/** The run has an answer, and no process to take it. Workers go on with a paused run by themselves. */
export function needsResume({ status, answered, remote }: RunReport): boolean {
  if (remote && status === "paused") return false;
  return answered.length > 0 && status !== "running" && status !== "queued";
}

/** What a run is for, what it has done, and how it stands. */
export function runRows(run: RunReport, activity: Activity, canvas: Canvas): Row[] {
  const sections = [
    factRows(run, canvas),
    stageRows(run, run, activity, canvas),
    reasonRows(run, canvas),
    isFinal(run.status)
      ? passedOver(run).flatMap((line) => hang(canvas.paint("yellow", "! "), oneLine(line), canvas.width))
      : [],
    nextRows(run, canvas),
  ];
  return spaced(sections);
}

/** What an item has done, and how it stands. */
export function itemRows(run: RunReport, item: ItemDetail, activity: Activity, canvas: Canvas): Row[] {
  const reason = harmlessOutput(shorten(item.reason ?? "", REASON_LENGTH));
  return spaced([
    item.stages.length > 0 ? stageRows(run, item, activity, canvas) : ["It has not begun."],
    reason && item.questions.length === 0 ? reason.split("\n").flatMap((line) => wrap(line, canvas.width)) : [],
    outputRows(failedOutputOf(item), canvas),
    questionRows({ ...run, questions: item.questions }, canvas),
  ]);
}

function spaced(sections: readonly Row[][]): Row[] {
  return sections.filter(({ length }) => length > 0).flatMap((rows, index) => (index === 0 ? rows : ["", ...rows]));
}

function factRows(run: RunReport, { paint, width }: Canvas): Row[] {
  const facts = {
    Goal: run.goal,
    Plan: run.plan ? outlineOf(run.plan) : "",
    Folder: run.cwd,
    Branch: run.worktree?.branch ?? "",
    Changed: changesOf(run) ?? "",
    Started: formatTime(run.startedAt),
    Spent: Object.entries(run.spendByModel)
      .map(([model, spend]) => `${formatSpend(spend)} on ${model}`)
      .join(", "),
  };
  return Object.entries(facts)
    .filter(([, value]) => value)
    .flatMap(([name, value]) => hang(paint("dim", name.padEnd(9)), oneLine(value), width));
}

function stageRows(run: RunReport, work: Work, activity: Activity, canvas: Canvas): Row[] {
  const { paint, width } = canvas;
  const stages = nestedStages(work);
  const longest = stages.reduce((most, stage) => Math.max(most, nameOf(stage, work).length + stage.margin.length), 0);
  const nameWidth = Math.min(longest, Math.max(NAME_WIDTH, Math.floor(width / 3)), Math.max(8, width - FIGURES_WIDTH));
  const open = unansweredQuestions(run);
  const answered = run.questions.filter((question) => !open.includes(question));
  return stages.flatMap((stage): Row[] => {
    const asks = open.some(isAskedBy(stage));
    const shown = answered.some(isAskedBy(stage)) ? { ...stage, detail: "answered" } : stage;
    const row = (): string => stageRow(shown, nameOf(stage, work), asks, nameWidth, canvas);
    if (stage.fan) return [row, ...fanRows(stage.fan, `${stage.margin}  `, canvas)];
    if (stage.status !== "running" || asks || stage.childStages) return [row];
    return [row, ...activity.of(stage).map((line) => paint("dim", `${stage.margin}    ${line}`))];
  });
}

/** The bar comes last, where it stays in view as the page follows the run. */
function fanRows(fan: ReportedFan, margin: string, { paint, width }: Canvas): Row[] {
  const items = notableItems(fan, ITEMS_SHOWN);
  const format = itemFormatter(items, paint, Math.floor(width / 2));
  const hidden = fan.items.length - items.length;
  return [
    ...items.map((item) => () => margin + format(item)),
    ...(hidden > 0 ? [paint("dim", `${margin}and ${counted(hidden, "more item")}`)] : []),
    margin + progressLine(fan, paint, width - widthOf(margin)),
  ];
}

function stageRow(stage: NestedStage, title: string, asks: boolean, nameWidth: number, { paint }: Canvas): string {
  const { status, margin, costUsd, route } = stage;
  const isAtWork = status === "running" && !asks;
  const [style, still] = MARKS[asks ? "waiting" : status];
  const mark = isAtWork ? spinnerAt(Date.now()) : still;
  const room = Math.max(4, nameWidth - widthOf(margin));
  const time = formatStageTime(stage);
  const figures = `${time.padStart(7)} ${(costUsd > 0 ? formatCost(costUsd) : "").padStart(8)}`;
  const detail = asks ? "waits for an answer" : oneLine(stageDetail(stage));
  const notes = [route && paint("dim", oneLine(`→ ${route.to}`)), detail].filter(Boolean).join("  ");
  const name = padEnd(clip(title, room), room);
  return `${paint("dim", margin)}${paint(style, mark)} ${name} ${paint("dim", figures)}  ${notes}`;
}

/** Parallel branches' attempts are mingled, so each says which branch it is in. */
function nameOf(stage: NestedStage, work: Work): string {
  return isInBranch(stage, work) ? `├${stage.cursor.split("-").at(-1)} ${stageName(stage)}` : stageName(stage);
}

function reasonRows(run: RunReport, canvas: Canvas): Row[] {
  const { paint, width } = canvas;
  const onlyAsks = run.pauses.length > 0 && run.pauses.every(({ cause }) => cause === "question");
  const reason = run.status === "interrupted" ? "Its process is gone." : run.reason;
  if (!reason || onlyAsks || run.status === "running") return [];
  const [style, word] = HEADLINES[run.status];
  const said = `${paint(style, paint("bold", word))}  ${harmlessOutput(shorten(reason, REASON_LENGTH))}`;
  const output = run.failedOutput ? failureLines(harmlessOutput(run.failedOutput), OUTPUT_LINES) : [];
  return [...said.split("\n").flatMap((line) => wrap(line, width)), ...outputRows(output, canvas)];
}

function outputRows(lines: readonly string[], { paint, width }: Canvas): Row[] {
  return lines.flatMap((line) => hang("  | ", line, width, { hang: "  | " })).map((row) => paint("dim", row));
}

function isAskedBy({ runId, serial }: NestedStage): (question: RunReport["questions"][number]) => boolean {
  return (question) => question.runId === runId && question.serial === serial;
}

function questionRows(run: RunReport, { paint, width }: Canvas): Row[] {
  return unansweredQuestions(run).flatMap((question) =>
    hang(paint("yellow", "? "), paint("bold", oneLine(`${askerOf(question)} asks: ${question.text}`)), width),
  );
}

function nextRows(run: RunReport, canvas: Canvas): Row[] {
  const { paint, width } = canvas;
  const questions = questionRows(run, canvas);
  if (run.status === "running" || run.status === "queued" || (run.simulate && run.status === "success")) {
    return questions;
  }
  const kept = "The answer is kept, but no process is running this run, so it needs a resume.";
  const steps = nextSteps({ ...run, pauses: run.pauses.filter(({ cause }) => cause !== "question") });
  return [
    ...questions,
    ...(needsResume(run) ? wrap(paint("yellow", kept), width) : []),
    ...steps.flatMap(([purpose, command]) => wrap(`${paint("dim", `${purpose}:`)} ${oneLine(command)}`, width)),
  ];
}

// One item's part of what is read of a run: its report, its events and its changes.
import type { RunEvent } from "../../record/events.js";
import type { ItemReport } from "../../record/fan-fold.js";
import { visitsOf } from "../../record/find-run.js";
import type { History } from "../../record/history.js";
import { findItem, itemsWithin } from "../../record/items.js";
import type { StageReport } from "../../record/run-fold.js";
import type { ReportedFan, ReportedStage, RunReport } from "./read-run.js";

/** One item of a `for_each`, with what was done for it. */
export interface ItemDetail extends Readonly<Omit<ItemReport, "stages">> {
  readonly runId: string;
  /** Its attempts. Those of the items inside it are theirs. */
  readonly stages: readonly ReportedStage[];
  /** The lists directly inside it. */
  readonly fans: readonly ReportedFan[];
  /** Those that wait for an answer, in it or in the items and child runs inside it. */
  readonly questions: RunReport["questions"];
}

export function itemDetail(run: RunReport, reference: string): ItemDetail {
  const item = findItem(run.fans, reference);
  const own = new Set(item.stages);
  const within = new Set(itemsWithin(run.fans, item).flatMap(({ stages }) => stages));
  const stages = run.stages.filter(({ serial }) => within.has(serial));
  const children = new Set(stages.flatMap(childRunsOf));
  return {
    ...item,
    runId: run.runId,
    stages: stages.filter(({ serial }) => own.has(serial)),
    fans: run.fans.filter(({ parent }) => parent?.cursor === item.cursor),
    questions: run.questions.filter(({ runId, serial }) =>
      runId === run.runId ? within.has(serial) : children.has(runId),
    ),
  };
}

function childRunsOf({ journalId, childStages }: ReportedStage): string[] {
  return journalId && childStages ? [journalId, ...childStages.flatMap(childRunsOf)] : [];
}

/** Makes a test of whether an event is of the item with this cursor. It must be given all of a run's events, in order. */
export function itemEventFilter(cursor: string): (event: RunEvent) => boolean {
  const cursors = new Set([cursor]);
  const serials = new Set<number>();
  const questions = new Set<string>();
  return (event) => {
    if (event.type === "branch_started" && cursors.has(event.parent)) cursors.add(event.cursor);
    if (event.type === "stage_started" && cursors.has(event.cursor)) serials.add(event.serial);
    if (event.type === "interview_started") {
      if (serials.has(event.question.serial)) questions.add(event.question.id);
      return questions.has(event.question.id);
    }
    if ("questionId" in event) return questions.has(event.questionId);
    if ("serial" in event) return serials.has(event.serial);
    return "cursor" in event && cursors.has(event.cursor ?? "");
  };
}

/** Of a run's events from its start, those of one item, up to the item's end. */
export async function* eventsOfItem(events: AsyncIterable<RunEvent>, cursor: string): AsyncGenerator<RunEvent> {
  const isItems = itemEventFilter(cursor);
  for await (const event of events) {
    if (isItems(event)) yield event;
    if (event.type === "branch_completed" && event.cursor === cursor) return;
  }
}

/** The attempts that hold an item's work, or with `stage` those of one of its stages. */
export function attemptsOfItem(history: History, reference: string, stage?: string | number): StageReport[] {
  const item = findItem(history.fans.values(), reference);
  const attemptsOf = ({ stages }: ItemReport): StageReport[] =>
    stages.flatMap((serial) => history.stages.get(serial) ?? []);
  if (stage !== undefined) {
    const all = itemsWithin(history.fans.values(), item).flatMap(attemptsOf);
    const numbered = all.filter(({ serial }) => serial === stage);
    if (numbered.length > 0) return numbered;
    const visits = visitsOf({ stages: all, path: all.map(({ node }) => node) }, String(stage));
    return all.filter(({ cursor, node, visit }) =>
      visits.some((first) => first.cursor === cursor && first.node === node && first.visit === visit),
    );
  }

  /** What it landed; or else what its latest try did, since a second try begins afresh. */
  function workOf(each: ItemReport): StageReport[] {
    const attempts = attemptsOf(each);
    const isLanding = ({ landing, cursor }: StageReport): boolean => landing !== undefined && cursor === each.cursor;
    const last = attempts.at(-1);
    if (last && isLanding(last) && last.landing?.step === "land" && last.status === "success") return [last];
    const end = attempts.findLastIndex((attempt) => !isLanding(attempt)) + 1;
    const latestTry = attempts.slice(attempts.slice(0, end).findLastIndex(isLanding) + 1, end);
    return latestTry.flatMap((attempt) => [
      ...(history.fans.get(attempt.serial)?.items.flatMap(workOf) ?? []),
      attempt,
    ]);
  }
  return workOf(item);
}

import type { FanReport, ItemReport, RunEvent } from "@attractor/pipeline";
import { groupOf, type RunFold } from "@attractor/pipeline/internal/fold";
import type { Paint } from "../text/paint.js";
import { eventLine, itemOfEvent } from "./event-lines.js";
import { itemFormatter, progressLine } from "./item-text.js";

/** So many of a fan's items get a line as they end, and so many more of those that fail. */
const ITEMS_LOGGED = 20;
/** A log that has no live bar says how far a fan is after each such share of its items, or else after this time. */
const PROGRESS_SHARE = 0.1;
const PROGRESS_MS = 30_000;
const LABEL_WIDTH = 40;

interface LogOptions {
  readonly paint: Paint;
  /** There is no live view, so the log has starts, tool calls and progress too. */
  readonly verbose: boolean;
  readonly width: () => number;
}

/** What has been said of a fan. */
interface Told {
  readonly row: (item: ItemReport) => string;
  items: number;
  failures: number;
  sinceProgress: number;
  progressAt: number;
}

/**
 * Makes the function that gives the lines which an event leaves while a run is followed. They do not grow with the
 * number of items: of an item's stages only troubles are told. The fold must have taken the event in.
 */
export function runLog({ paint, verbose, width }: LogOptions): (fold: RunFold, event: RunEvent) => string[] {
  const told = new WeakMap<FanReport, Told>();

  function itemEnded(fold: RunFold, item: ItemReport, at: number): string[] {
    const fan = fold.fans.get(item.fan);
    if (!fan || fan.parent || item.status === "cancelled") return [];
    const said = told.get(fan) ?? {
      row: itemFormatter(fan.items, paint, LABEL_WIDTH),
      ...{ items: 0, failures: 0, sinceProgress: 0, progressAt: at },
    };
    told.set(fan, said);
    const isLogged = said.items++ < ITEMS_LOGGED || (groupOf(item) === "failed" && said.failures++ < ITEMS_LOGGED);
    const lines = isLogged ? [`  ${said.row(item)}`] : [];
    const isFarther = ++said.sinceProgress >= Math.max(ITEMS_LOGGED, fan.items.length * PROGRESS_SHARE);
    const isLast = fan.counts.pending + fan.counts.running === 0;
    if (!verbose || isLast || !(isFarther || at - said.progressAt >= PROGRESS_MS)) return lines;
    Object.assign(said, { sinceProgress: 0, progressAt: at });
    return [...lines, progressLine({ ...fan, forecast: fold.forecast(fan, at) }, paint, width())];
  }

  function linesOf(fold: RunFold, event: RunEvent): string[] {
    const item = itemOfEvent(fold, event);
    if (item && event.type === "branch_completed") {
      return item.cursor === event.cursor && event.kept === undefined ? itemEnded(fold, item, event.timestamp) : [];
    }
    if (item && !isTrouble(event)) return [];
    const child = !item && event.type === "child" && fold.children.get(event.event.runId);
    if (child) return linesOf(child, event.event).map((line) => `${paint("dim", "│")} ${line}`);
    if (event.type === "parallel_completed") {
      const fan = fold.fans.get(fold.itemOf(event.branches[0]?.cursor ?? "")?.fan ?? -1);
      return fan ? [progressLine(fan, paint, width())] : [];
    }
    const line = eventLine(event, { paint, verbose, item: item?.fullLabel });
    return line === undefined ? [] : [line];
  }

  return linesOf;
}

/** What a person would want to hear of at once, though its item has not ended. */
function isTrouble(event: RunEvent): boolean {
  if (event.type === "child") return isTrouble(event.event);
  if (event.type === "agent") return event.event.type === "warning" || event.event.type === "retrying";
  return ["warning", "interview_started", "interview_timeout", "steered"].includes(event.type);
}

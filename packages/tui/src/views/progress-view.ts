import { describeToolCall, type SessionEvent } from "@attractor/agent";
import type { RunEvent, StageReport } from "@attractor/pipeline";
import { RunFold } from "@attractor/pipeline/internal/fold";
import { shorten, spinnerAt } from "../text/format.js";
import { harmlessLine } from "../text/harmless.js";
import { painterFor, WRAP_OFF, WRAP_ON } from "../text/paint.js";
import { padEnd, widthOf } from "../text/width.js";
import { stageColumns, stageName } from "./event-lines.js";
import { labelIn, progressLine } from "./item-text.js";
import { runLog } from "./run-log.js";
import { TIER_NAMES } from "./stage-text.js";

/** Shows a run while it goes on. */
export interface ProgressView {
  show(event: RunEvent): void;
  /** Takes in what a run did before it was resumed, and shows none of it. */
  recall(events: AsyncIterable<RunEvent>): Promise<void>;
  /** Leaves the terminal to `action`, such as a question, and holds back its own output meanwhile. */
  suspend<T>(action: () => T | Promise<T>): Promise<T>;
  close(): void;
}

const FRAME_MS = 100;
const LOG_WIDTH = 100;
/** The most that an item's label and its stage take of a line. */
const ITEM_WIDTH = 34;

async function recallInto(fold: RunFold, events: AsyncIterable<RunEvent>): Promise<void> {
  for await (const event of events) fold.apply(event);
  fold.interrupt();
}

/** A log of plain lines, for a file or a pipe. */
export function plainView(stream: NodeJS.WriteStream, wanted: (event: RunEvent) => boolean = () => true): ProgressView {
  const run = new RunFold();
  const log = runLog({ paint: painterFor(stream), verbose: true, width: () => LOG_WIDTH });
  return {
    show(event) {
      run.apply(event);
      for (const line of wanted(event) ? log(run, event) : []) stream.write(`${line}\n`);
    },
    recall: (events) => recallInto(run, events),
    suspend: async (action) => action(),
    close: () => undefined,
  };
}

/** Finished lines are written once. Below them, a line for each running stage is drawn again and again. */
export function liveView(stream: NodeJS.WriteStream): ProgressView {
  const paint = painterFor(stream);
  const run = new RunFold();
  const log = runLog({ paint, verbose: false, width: () => stream.columns || 80 });
  const activities = new WeakMap<StageReport, string>();
  let unwritten = "";
  let liveLines = 0;
  let suspensions = 0;

  function draw(live: readonly string[]): void {
    const erase = liveLines > 0 ? `\r\x1b[${liveLines}A\x1b[J` : "";
    // With wrapping off a line takes one row however wide it is, so the count of rows to erase is always right.
    const region = live.length > 0 ? `${WRAP_OFF}${live.join("\n")}\n${WRAP_ON}` : "";
    stream.write(erase + unwritten + region);
    unwritten = "";
    liveLines = live.length;
  }

  /** A line for each stage that is under way, followed by those of its child run. A `for_each` has its bar instead. */
  function runningLines(fold: RunFold, depth: number): string[] {
    const now = Date.now();
    const margin = paint("dim", "│ ".repeat(depth));
    const width = (stream.columns || 80) - 2 * depth;
    const active = fold.end ? [] : fold.active;
    const fans = new Set(
      active.flatMap(({ serial, cursor }) => fold.fans.get(fold.itemsAround(cursor)[0]?.fan ?? serial) ?? []),
    );
    const bars = [...fans]
      .filter(({ endedAt }) => endedAt === undefined)
      .map((fan) => margin + progressLine({ ...fan, forecast: fold.forecast(fan, now) }, paint, width));
    const stages = active.filter(
      ({ serial }) => !fold.fans.has(serial) || fold.fans.get(serial)?.endedAt !== undefined,
    );
    const nameWidth = stages.reduce((most, stage) => Math.max(most, stage.item ? widthOf(nameOf(stage)) : 0), 0);
    const lines = stages.flatMap((stage) => {
      const name = stage.item === undefined ? stageName(stage) : padEnd(nameOf(stage), nameWidth);
      const columns = stageColumns(stage, fold.durationAt(stage, now), stage.costUsd, paint, name);
      const activity = shorten(harmlessLine(activities.get(stage) ?? ""), Math.max(10, width - widthOf(columns) - 6));
      const child = fold.children.get(stage.journalId ?? "");
      return [
        `${margin}${paint("cyan", spinnerAt(now))} ${columns}  ${activity}`,
        ...(child ? runningLines(child, depth + 1) : []),
      ];
    });
    return [...bars, ...lines];
  }

  function noteActivity(fold: RunFold | undefined, event: RunEvent): void {
    if (event.type === "child") noteActivity(fold?.children.get(event.event.runId), event.event);
    const stage = "serial" in event && fold?.stages.get(event.serial);
    const activity = activityOf(event);
    if (stage && activity) activities.set(stage, activity);
  }

  const timer = setInterval(() => {
    if (suspensions > 0) return;
    const lines = runningLines(run, 0);
    const room = Math.max(1, (stream.rows || 24) - 3);
    const more = lines.length > room ? [paint("dim", `  and ${lines.length - room} more`)] : [];
    draw([...lines.slice(0, room), ...more]);
  }, FRAME_MS);

  return {
    show(event) {
      run.apply(event);
      noteActivity(run, event);
      for (const line of log(run, event)) unwritten += `${line}\n`;
    },
    recall: (events) => recallInto(run, events),
    async suspend(action) {
      if (suspensions++ === 0) draw([]);
      try {
        return await action();
      } finally {
        suspensions--;
      }
    },
    close() {
      clearInterval(timer);
      draw([]);
    },
  };
}

function nameOf(stage: StageReport): string {
  const name = stageName(stage);
  return `${labelIn(stage.item ?? "", Math.max(12, ITEM_WIDTH - widthOf(name) - 2))}: ${name}`;
}

/** What an event shows its stage to be doing. */
function activityOf(event: RunEvent): string | undefined {
  if (event.type === "verification_started") return `verifying: ${TIER_NAMES[event.tier]}`;
  if (event.type === "command_output")
    return event.text
      .trimEnd()
      .split(/[\r\n]/)
      .at(-1);
  return event.type === "agent" ? agentActivity(event.event) : undefined;
}

function agentActivity(event: SessionEvent): string | undefined {
  switch (event.type) {
    case "request_start":
      return `asking ${event.model}`;
    case "reasoning_delta":
      return "thinking";
    case "assistant_text_start":
      return "writing";
    case "tool_call_start":
      return describeToolCall(event.name, event.arguments);
    case "retrying":
      return "waiting for the provider";
    case "compaction_start":
      return "summarising its history";
    default:
      return undefined;
  }
}

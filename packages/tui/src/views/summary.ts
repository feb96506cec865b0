import type { RunResult, RunStatus } from "@attractor/pipeline";
import { formatDuration, formatSpend, formatTable, shorten } from "../text/figures.js";
import { harmless, harmlessLine, harmlessOutput } from "../text/harmless.js";
import type { Paint, Style } from "../text/paint.js";
import { nextSteps } from "./next-steps.js";

const OUTPUT_LINES = 12;

export const HEADLINES: Readonly<Record<RunStatus, readonly [Style, string]>> = {
  success: ["green", "Succeeded"],
  fail: ["red", "Failed"],
  paused: ["yellow", "Paused"],
  cancelled: ["yellow", "Stopped"],
  interrupted: ["yellow", "Interrupted"],
  queued: ["cyan", "Queued"],
  running: ["cyan", "Running"],
};

type Standing = Omit<RunResult, "status"> & { readonly status: RunStatus };

export interface SummaryOptions {
  readonly paint: Paint;
  readonly simulated?: boolean;
}

/** How a run stands, what went wrong, and what to type next. */
export function summary(run: Standing, { paint, simulated = false }: SummaryOptions): string {
  const [style, word] = HEADLINES[run.status];
  const figures = `${run.path.length} stages, ${formatDuration(run.durationMs)}, ${simulated ? "simulated" : formatSpend(run)}`;
  const output = harmlessOutput(run.failedOutput ?? "")
    .split("\n")
    .slice(-OUTPUT_LINES);
  const steps = simulated && run.status === "success" ? [] : nextSteps(run);
  const passedOver = run.failures.filter(
    ({ node, reason }) => node !== run.failedNode && !run.reason?.includes(reason),
  );
  const branch = (run.worktree ?? run.remote)?.branch;
  const places = [...(branch ? [["Branch", branch]] : []), ["Run folder", run.runDir]];
  return [
    `${paint(style, paint("bold", word))} ${paint("dim", `(${figures})`)}`,
    ...(run.reason ? [harmlessOutput(run.reason)] : []),
    ...(run.failedOutput ? output.map((line) => paint("dim", `  | ${shorten(line, 200)}`)) : []),
    ...passedOver
      .slice(0, OUTPUT_LINES)
      .map(
        ({ node, reason }) =>
          `${paint("yellow", "!")} ${shorten(harmlessLine(`${node} failed, and the run went on: ${reason}`), 200)}`,
      ),
    "",
    ...formatTable([...places, ...steps].map(([name, value]) => [`${name}:`, harmless(value ?? "")])),
  ].join("\n");
}

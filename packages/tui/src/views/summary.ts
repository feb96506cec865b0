import type { RunResult, RunStatus } from "@attractor/pipeline";
import { formatDuration, formatSpend, formatTable, shorten } from "../text/figures.js";
import { harmless, harmlessLine, harmlessOutput } from "../text/harmless.js";
import type { Paint, Style } from "../text/paint.js";
import { nextSteps } from "./next-steps.js";

const OUTPUT_LINES = 12;
const FILES_NAMED = 20;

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

/** How a run stands, what it changed, what went wrong, and what to type next. */
export function summary(run: Standing, { paint }: { readonly paint: Paint }): string {
  const [style, word] = HEADLINES[run.status];
  const figures = `${run.path.length} stages, ${formatDuration(run.durationMs)}, ${run.simulate ? "simulated" : formatSpend(run)}`;
  const output = harmlessOutput(run.failedOutput ?? "")
    .split("\n")
    .slice(-OUTPUT_LINES);
  const steps = run.simulate && run.status === "success" ? [] : nextSteps(run);
  const facts = [
    ["Changed", changesOf(run)],
    ["Branch", (run.worktree ?? run.remote)?.branch],
    ["Run folder", run.runDir],
    ...steps,
  ];
  return [
    `${paint(style, paint("bold", word))} ${paint("dim", `(${figures})`)}`,
    ...(run.reason ? [harmlessOutput(run.reason)] : []),
    ...(run.failedOutput ? output.map((line) => paint("dim", `  | ${shorten(line, 200)}`)) : []),
    ...passedOver(run).map((line) => `${paint("yellow", "!")} ${shorten(harmlessLine(line), 200)}`),
    "",
    ...formatTable(facts.flatMap(([name, value]) => (value ? [[`${name}:`, harmless(value)]] : []))),
  ].join("\n");
}

/** The stages that fell short, but for those that the run's own reason tells of. */
function passedOver({ failures, partials, failedNode, reason: why = "" }: Standing): string[] {
  return [
    ...failures
      .filter(({ node, reason }) => node !== failedNode && !why.includes(`${node} failed: ${reason}`))
      .map(({ node, reason }) => `${node} failed, and the run went on: ${reason}`),
    ...partials.map(({ node, reason }) => `${node} succeeded only in part, and the run went on: ${reason}`),
  ];
}

function changesOf({ changedFiles: files, status, simulate, remote }: Standing): string | undefined {
  if (simulate) return "no files, as it is a simulation";
  if (!files) return (status === "success" || status === "fail") && !remote ? "not recorded" : undefined;
  if (files.length === 0) return "no files";
  const more = files.length > FILES_NAMED ? ` and ${files.length - FILES_NAMED} more` : "";
  return `${files.slice(0, FILES_NAMED).map(harmlessLine).join(", ")}${more}`;
}

import {
  type CheckFinding,
  type CheckReport,
  type CheckStep,
  type Diagnostic,
  formatDiagnostic,
  type Loop,
  type Replay,
  type ReplayDifference,
  type SuiteResult,
} from "@attractor/pipeline";
import { coverageOf, describeEdge } from "@attractor/pipeline/internal";
import { counted } from "../text/format.js";
import { harmless } from "../text/harmless.js";
import { painterFor } from "../text/paint.js";

/** A check's findings, loops and conclusion, for people. */
export function checkLines(
  file: string,
  { findings, loops, complete, mostLlmStages, mostLlmAttempts, mostJudges }: CheckReport,
): string[] {
  const retries =
    mostLlmAttempts === mostLlmStages ? "" : ` (${counted(mostLlmAttempts ?? 0, "attempt")} with retries)`;
  const judges = mostJudges ? `, and asks at most ${counted(mostJudges, "judge")}` : "";
  const conclusion = findings.length > 0 ? counted(findings.length, "finding") : "no findings";
  const extent = complete ? "; every case was explored" : ", but the check stopped early, so there may be more";
  return [
    ...findings.flatMap((finding) => findingLines(file, finding)),
    ...(loops.length > 0 ? ["Loops:", ...loops.map(loopLine)] : []),
    ...(mostLlmStages === undefined
      ? []
      : [`A run executes at most ${counted(mostLlmStages, "LLM stage")}${retries}${judges}.`]),
    `${file}: ${conclusion}${extent}`,
  ];
}

function findingLines(
  file: string,
  { line, column, rule, message, fix, path, steps, variables }: CheckFinding,
): string[] {
  const causes = [
    ...Object.entries(variables).map(([name, value]) => `${name} is ${JSON.stringify(value)}`),
    ...steps.flatMap(causeOf),
  ];
  return [
    `${file}:${line}:${column}: ${message} [${rule}]`,
    ...(path.length > 0 ? [`  path: ${path.join(" -> ")}`] : []),
    ...(causes.length > 0 ? [`  when: ${causes.join("; ")}`] : []),
    `  fix: ${fix}`,
    "",
  ];
}

/** A stage that simply succeeds is not worth a mention. */
function causeOf({ node: id, item, list, outcome, answer }: CheckStep): string[] {
  const node = item === undefined ? id : `${id} for ${item}`;
  if (list !== undefined)
    return [`${node} has ${typeof list === "string" ? "a broken list" : `the list ${JSON.stringify(list)}`}`];
  if (answer !== undefined) return [`${node} is answered ${JSON.stringify(answer)}`];
  const { status, preferredLabel, suggestedNextIds, contextUpdates = {} } = outcome;
  const values = Object.entries(contextUpdates).filter(([, value]) => value !== "" && value !== 0);
  const effects = [
    status !== "success" && `ends as ${status}`,
    preferredLabel && `says ${JSON.stringify(preferredLabel)}`,
    suggestedNextIds && `suggests ${suggestedNextIds.join(", ")}`,
    ...values.map(([key, value]) => `sets ${key} to ${JSON.stringify(value)}`),
  ].filter(Boolean);
  return effects.length > 0 ? [`${node} ${effects.join(" and ")}`] : [];
}

function loopLine({ nodes, bound: { kind, node, visits } }: Loop): string {
  const ends = {
    max_visits: `pauses after ${counted(visits, "visit")} to ${node} (max_visits)`,
    failures_in_a_row: `pauses after ${counted(visits, "failure")} in a row at ${node}`,
    condition: `ends by a condition within ${counted(visits, "visit")} to ${node}`,
  };
  return `  ${[...nodes, nodes[0]].join(" -> ")}: ${ends[kind]}`;
}

/** A file's scenarios, the edges that they miss, and a line that sums it up. */
export function suiteLines(suite: SuiteResult, minCoverage = 0): string[] {
  const { file, pipelineFile, scenarios, edges, uncovered } = suite;
  const failed = scenarios.filter(({ failures }) => failures.length > 0).length;
  const counts = [
    `${scenarios.length - failed} passed`,
    failed > 0 && `${failed} failed`,
    coverageOf(suite) < minCoverage && `coverage is below ${minCoverage}%`,
  ];
  const covered = `${edges - uncovered.length} of ${counted(edges, "edge")} covered (${Math.floor(coverageOf(suite))}%)`;
  return [
    file,
    ...scenarios.flatMap(({ name, failures }) => [
      `  ${failures.length === 0 ? "ok  " : "FAIL"} ${name}`,
      ...failures.map(({ line, message }) => `${file}:${line}: ${message}`.replace(/^/gm, "       ")),
    ]),
    ...uncovered.map((edge) => `  not covered: ${describeEdge(edge)} (${pipelineFile}:${edge.position.line})`),
    `  ${counts.filter(Boolean).join(", ")}; ${covered}`,
  ];
}

/** What a replay found: its first difference, or `all` of them. */
export function replayText({ runId, stages, differences }: Replay, { all }: { readonly all?: boolean }): string {
  const last = differences.at(-1);
  if (!last) return `Run ${runId}: all ${counted(stages, "stage")} have the same routes and prompts.`;

  const shown = all ? differences : differences.slice(0, 1);
  const routing = last.kind === "route" ? `Routing differs after ${last.node}.` : "Routing is the same to the end.";
  const more = differences.length - shown.length;
  const conclusion = `${routing}${more > 0 ? ` --all shows ${counted(more, "more difference")}.` : ""}`;
  return [...shown.map(describe), conclusion].join("\n\n");
}

function describe({ kind, node, item, visit, attempt, path, recorded, replayed }: ReplayDifference): string {
  const place = `${node}${item === undefined ? "" : ` for ${item}`} (visit ${visit}${attempt > 1 ? `, attempt ${attempt}` : ""})`;
  const details =
    kind === "route" ? [`recorded: ${recorded}`, `replayed: ${replayed}`] : changedLines(recorded, replayed);
  const body = [`path: ${path.join(" -> ")}`, ...details].join("\n").replace(/^/gm, "  ");
  return `The ${kind} ${kind === "route" ? "after" : "of"} ${place} differs.\n${body}`;
}

/** The lines between what the two texts begin with and what they end with. */
function changedLines(recorded: string, replayed: string): string[] {
  const [before, after] = [recorded.split("\n"), replayed.split("\n")];
  for (const end of [0, -1]) {
    while (before.length > 0 && before.at(end) === after.at(end))
      for (const lines of [before, after]) lines.splice(end, 1);
  }
  return [...before.map((line) => `- ${line}`), ...after.map((line) => `+ ${line}`)];
}

const COLOURS = { error: "red", warning: "yellow", info: "cyan" } as const;

/** Prints diagnostics, in colour on a terminal. */
export function printDiagnostics(diagnostics: readonly Diagnostic[], stream: NodeJS.WriteStream): void {
  const paint = painterFor(stream);
  for (const diagnostic of diagnostics) {
    const { severity } = diagnostic;
    const text = harmless(formatDiagnostic(diagnostic))
      .replace(`: ${severity}: `, `: ${paint(COLOURS[severity], severity)}: `)
      .replace(/(?<=^ +\| \s*)\^$/m, (caret) => paint(COLOURS[severity], caret))
      .replace(/(?<=^ {2})fix:/m, (word) => paint("green", word));
    stream.write(`${text}\n`);
  }
}

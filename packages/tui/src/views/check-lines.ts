import type { CheckFinding, CheckReport, CheckStep, Loop } from "@attractor/pipeline";
import { counted } from "../text/wording.js";

/** A check's findings, loops and verdict, for people. */
export function checkLines(
  file: string,
  { findings, loops, complete, mostLlmStages, mostLlmAttempts, mostJudges }: CheckReport,
): string[] {
  const retries =
    mostLlmAttempts === mostLlmStages ? "" : ` (${counted(mostLlmAttempts ?? 0, "attempt")} with retries)`;
  const judges = mostJudges ? `, and asks at most ${counted(mostJudges, "judge")}` : "";
  const verdict = findings.length > 0 ? counted(findings.length, "finding") : "no findings";
  const extent = complete ? "; every case was explored" : ", but the check stopped early, so there may be more";
  return [
    ...findings.flatMap((finding) => findingLines(file, finding)),
    ...(loops.length > 0 ? ["Loops:", ...loops.map(loopLine)] : []),
    ...(mostLlmStages === undefined
      ? []
      : [`A run executes at most ${counted(mostLlmStages, "LLM stage")}${retries}${judges}.`]),
    `${file}: ${verdict}${extent}`,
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
function causeOf({ node, outcome, answer }: CheckStep): string[] {
  if (answer !== undefined) return [`${node} is answered ${JSON.stringify(answer)}`];
  const { status, preferredLabel, suggestedNextIds, contextUpdates = {} } = outcome;
  const values = Object.entries(contextUpdates).filter(([, value]) => value !== "" && value !== 0);
  const deeds = [
    status !== "success" && `ends as ${status}`,
    preferredLabel && `says ${JSON.stringify(preferredLabel)}`,
    suggestedNextIds && `suggests ${suggestedNextIds.join(", ")}`,
    ...values.map(([key, value]) => `sets ${key} to ${JSON.stringify(value)}`),
  ].filter(Boolean);
  return deeds.length > 0 ? [`${node} ${deeds.join(" and ")}`] : [];
}

function loopLine({ nodes, bound: { kind, node, visits } }: Loop): string {
  const ends = {
    max_visits: `pauses after ${counted(visits, "visit")} to ${node} (max_visits)`,
    failures_in_a_row: `pauses after ${counted(visits, "failure")} in a row at ${node}`,
    condition: `ends by a condition within ${counted(visits, "visit")} to ${node}`,
  };
  return `  ${[...nodes, nodes[0]].join(" -> ")}: ${ends[kind]}`;
}

import type { SuiteResult } from "@attractor/pipeline";
import { coverageOf, describeEdge } from "@attractor/pipeline/internal";
import { counted } from "../text/wording.js";

/** A file's scenarios, the edges that they miss, and a line that sums it up. */
export function suiteLines(suite: SuiteResult, minCoverage = 0): string[] {
  const { file, pipelineFile, scenarios, edges, uncovered } = suite;
  const failed = scenarios.filter(({ failures }) => failures.length > 0).length;
  const verdicts = [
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
    `  ${verdicts.filter(Boolean).join(", ")}; ${covered}`,
  ];
}

import { describeEdge } from "../../language/graph/edges.js";
import type { SuiteResult } from "./scenario-file.js";

/** The percentage of the pipeline's edges that passing scenarios took. */
export function coverageOf({ edges, uncovered }: SuiteResult): number {
  return edges === 0 ? 100 : (100 * (edges - uncovered.length)) / edges;
}

/** The suite with a least coverage as one more scenario, so that whatever reads its failures also sees that one. */
export function withCoverageCase(suite: SuiteResult, minCoverage: number | undefined): SuiteResult {
  if (minCoverage === undefined) return suite;
  const message = ["These edges are not covered:", ...suite.uncovered.map(describeEdge)].join("\n");
  const failures = coverageOf(suite) < minCoverage ? [{ message, line: 1 }] : [];
  const name = `at least ${minCoverage}% of the edges are covered`;
  return {
    ...suite,
    scenarios: [...suite.scenarios, { name, failures, status: "success", path: [], edges: [], prompts: [] }],
  };
}

import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { runScenarioFile, type SuiteError, type SuiteResult, toJUnit } from "@attractor/pipeline";
import { describeEdge, scenarioPaths } from "@attractor/pipeline/internal";
import { type Command, InvalidArgumentError, Option } from "commander";
import { ExitStatus } from "../exit-status.js";
import { print, printError, printJson } from "../terminal/print.js";
import { counted } from "../testing/counted.js";
import { findFiles } from "../testing/find-files.js";
import { isAuthorsMistake } from "../testing/mistakes.js";
import { saveGenerated, saveRun } from "../testing/save-scenarios.js";
import { UsageError } from "../usage-error.js";

interface TestFlags {
  readonly minCoverage?: number;
  readonly junit?: string;
  readonly generate?: boolean;
  readonly fromRun?: string;
  readonly json?: boolean;
}

export function define(command: Command): void {
  command
    .argument("[paths...]", "scenario files, pipelines, or folders to search (default: this folder)")
    .option("--min-coverage <percent>", "fail if fewer of a pipeline's edges are covered", parsePercent)
    .option("--junit <file>", "also write the results as JUnit XML")
    .option("--generate", "first add scenarios for the edges that none covers")
    .addOption(new Option("--from-run <id>", "first add this run to its pipeline's scenarios").conflicts("generate"))
    .option("--json", "print one line of JSON for each file")
    .action(test);
}

async function test(paths: readonly string[], flags: TestFlags): Promise<void> {
  const suites: (SuiteResult | SuiteError)[] = [];
  for (const path of await filesToTest(paths, flags)) {
    const suite = await runFile(path, flags);
    suites.push(suite);
    if ("error" in suite) printError(suite.error);
    const ok = !("error" in suite) && shortfalls(suite, flags).length === 0;
    if (flags.json) printJson({ ok, ...("error" in suite ? suite : asData(suite)) });
    else if (!("error" in suite)) print(suiteLines(suite, flags).join("\n"));
    if ("error" in suite) process.exitCode = ExitStatus.notStarted;
    else if (!ok) process.exitCode ??= ExitStatus.failed;
  }
  if (flags.junit === undefined) return;
  mkdirSync(dirname(flags.junit), { recursive: true });
  writeFileSync(flags.junit, toJUnit(suites.map((suite) => withCoverageCase(suite, flags))));
}

async function filesToTest(paths: readonly string[], { generate, fromRun }: TestFlags): Promise<string[]> {
  if (fromRun !== undefined && paths.length > 1)
    throw new UsageError("A run belongs to one pipeline, so name only that.");
  if (fromRun !== undefined) return [await saveRun(fromRun, paths[0])];
  const found = findFiles(paths.length > 0 ? paths : ["."], generate ? ".dot" : ".test.toml");
  const misnamed = found.find((path) => path.endsWith(".toml") && scenarioPaths(path).file !== path);
  if (misnamed)
    throw new UsageError(
      `The scenarios of NAME.dot belong in NAME.test.toml beside it, and ${misnamed} is not so named.`,
    );
  return [...new Map(found.map((path) => [resolve(scenarioPaths(path).file), path])).values()];
}

async function runFile(path: string, { generate }: TestFlags): Promise<SuiteResult | SuiteError> {
  const { file, pipelineFile } = scenarioPaths(path);
  try {
    if (generate) await saveGenerated(path);
    const suite = existsSync(file) ? await runScenarioFile(path) : undefined;
    if (suite && suite.scenarios.length > 0) return suite;
    return { file, error: `${pipelineFile} has no scenarios in ${file}. --generate writes some.` };
  } catch (error) {
    if (!isAuthorsMistake(error)) throw error;
    return { file, error: error.message };
  }
}

function suiteLines(suite: SuiteResult, flags: TestFlags): string[] {
  const { file, pipelineFile, scenarios, edges, uncovered } = suite;
  const passed = scenarios.filter(({ failures }) => failures.length === 0).length;
  const covered = `${edges - uncovered.length} of ${counted(edges, "edge")} covered (${Math.floor(coverageOf(suite))}%)`;
  return [
    file,
    ...scenarios.flatMap(({ name, failures }) => [
      `  ${failures.length === 0 ? "ok  " : "FAIL"} ${name}`,
      ...failures.map(({ line, message }) => `${file}:${line}: ${message}`.replace(/^/gm, "       ")),
    ]),
    ...uncovered.map((edge) => `  not covered: ${describeEdge(edge)} (${pipelineFile}:${edge.position.line})`),
    `  ${[`${passed} passed`, ...shortfalls(suite, flags)].join(", ")}; ${covered}`,
  ];
}

function shortfalls(suite: SuiteResult, { minCoverage = 0 }: TestFlags): string[] {
  const failed = suite.scenarios.filter(({ failures }) => failures.length > 0).length;
  return [
    ...(failed > 0 ? [`${failed} failed`] : []),
    ...(coverageOf(suite) < minCoverage ? [`coverage is below ${minCoverage}%`] : []),
  ];
}

function asData(suite: SuiteResult): object {
  return {
    ...suite,
    scenarios: suite.scenarios.map(({ name, status, path, failures }) => ({
      name,
      ok: failures.length === 0,
      status,
      path,
      failures,
    })),
    coverage: coverageOf(suite),
    uncovered: suite.uncovered.map(({ from, to, conditionText, label, position }) => ({
      from,
      to,
      condition: conditionText,
      label,
      ...position,
    })),
  };
}

/** A report that showed no failure, of a command that failed, would mislead. */
function withCoverageCase(suite: SuiteResult | SuiteError, { minCoverage }: TestFlags): SuiteResult | SuiteError {
  if ("error" in suite || minCoverage === undefined) return suite;
  const message = ["These edges are not covered:", ...suite.uncovered.map(describeEdge)].join("\n");
  const failures = coverageOf(suite) < minCoverage ? [{ message, line: 1 }] : [];
  const name = `at least ${minCoverage}% of the edges are covered`;
  return {
    ...suite,
    scenarios: [...suite.scenarios, { name, failures, status: "success", path: [], edges: [], prompts: [] }],
  };
}

function coverageOf({ edges, uncovered }: SuiteResult): number {
  return edges === 0 ? 100 : (100 * (edges - uncovered.length)) / edges;
}

function parsePercent(text: string): number {
  const percent = /^\d+(\.\d+)?%?$/.test(text) ? Number.parseFloat(text) : Number.NaN;
  if (!(percent <= 100)) throw new InvalidArgumentError("Give a percentage from 0 to 100.");
  if (percent > 0 && percent < 1 && !text.endsWith("%"))
    throw new InvalidArgumentError("It is a percentage: write 80, not 0.8.");
  return percent;
}

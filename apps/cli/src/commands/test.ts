import { existsSync } from "node:fs";
import { LocalRuns, runScenarioFile, type SuiteError, type SuiteResult, toJUnit } from "@attractor/pipeline";
import {
  coverageOf,
  findSuites,
  type SavedScenarios,
  saveGeneratedScenarios,
  saveRunAsScenario,
  scenarioPaths,
  withCoverageCase,
} from "@attractor/pipeline/internal";
import { counted } from "@attractor/tui/text";
import { suiteLines } from "@attractor/tui/views";
import { type Command, InvalidArgumentError, Option } from "commander";
import { jsonFlag } from "../flags/common.js";
import { parseText } from "../flags/values.js";
import { isAuthorsMistake } from "../pipelines/find-pipeline.js";
import { namedRun } from "../run/open-runs.js";
import { withStore } from "../settings/read-settings.js";
import { ExitStatus, UsageError } from "../terminal/errors.js";
import { print, printError, printJson } from "../terminal/print.js";
import { writeOutput } from "../terminal/write-output.js";

interface TestFlags {
  readonly minCoverage?: number;
  readonly junit?: string;
  readonly generate?: boolean;
  readonly fromRun?: string;
  readonly json?: boolean;
}

export function define(command: Command): void {
  command
    .argument("[path...]", "scenario files, pipelines, or folders to search (default: the current directory)")
    .option("--min-coverage <percent>", "fail if fewer of a pipeline's edges are covered", parsePercent)
    .option("--junit <file>", "also write the results as JUnit XML", parseText)
    .option("--generate", "first add scenarios for the edges that none covers")
    .addOption(new Option("--from-run <id>", "first add this run to its pipeline's scenarios").conflicts("generate"))
    .addOption(jsonFlag("file"))
    .action(test);
}

async function test(paths: readonly string[], flags: TestFlags): Promise<void> {
  const { generate, fromRun, junit } = flags;
  const files =
    fromRun === undefined ? findSuites(paths, { withoutScenarios: generate }) : [await saveRun(fromRun, paths)];
  const suites: (SuiteResult | SuiteError)[] = [];
  for (const path of files) {
    const suite = await runFile(path, flags);
    suites.push("error" in suite ? reportMistake(suite, flags) : report(suite, flags));
  }
  if (junit !== undefined) await writeOutput(junit, toJUnit(suites), { replace: true, makeFolder: true });
}

async function saveRun(reference: string, [named, ...others]: readonly string[]): Promise<string> {
  if (others.length > 0) throw new UsageError("A run belongs to one pipeline, so name only that.");
  const saved = await withStore(async (store) =>
    saveRunAsScenario(store, await namedRun(new LocalRuns(store), reference, "change"), named),
  );
  announce(saved);
  return saved.pipelineFile;
}

async function runFile(path: string, { generate }: TestFlags): Promise<SuiteResult | SuiteError> {
  const { file, pipelineFile } = scenarioPaths(path);
  try {
    if (generate) announce(await saveGeneratedScenarios(path));
    const suite = existsSync(file) ? await runScenarioFile(path) : undefined;
    if (suite && suite.scenarios.length > 0) return suite;
    return { file, error: `${pipelineFile} has no scenarios in ${file}. --generate writes some.` };
  } catch (error) {
    if (!isAuthorsMistake(error)) throw error;
    return { file, error: error.message };
  }
}

function announce({ file, added }: SavedScenarios): void {
  printError(`${file}: ${added > 0 ? `added ${counted(added, "scenario")}` : "nothing to add"}`);
}

function reportMistake(mistake: SuiteError, { json }: TestFlags): SuiteError {
  printError(mistake.error);
  if (json) printJson({ ok: false, ...mistake });
  process.exitCode = ExitStatus.notStarted;
  return mistake;
}

/** Prints a suite, and gives it as it was judged: with its coverage as a case. */
function report(suite: SuiteResult, { minCoverage, json }: TestFlags): SuiteResult {
  const judged = withCoverageCase(suite, minCoverage);
  const ok = judged.scenarios.every(({ failures }) => failures.length === 0);
  if (json) printJson({ ok, ...asData(suite) });
  else print(suiteLines(suite, minCoverage).join("\n"));
  if (!ok) process.exitCode ??= ExitStatus.failed;
  return judged;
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

function parsePercent(text: string): number {
  const percent = /^\d+(\.\d+)?%?$/.test(text) ? Number.parseFloat(text) : Number.NaN;
  if (!(percent <= 100)) throw new InvalidArgumentError("Give a percentage from 0 to 100.");
  if (percent > 0 && percent < 1 && !text.endsWith("%"))
    throw new InvalidArgumentError("It is a percentage: write 80, not 0.8.");
  return percent;
}

import { isUtf8 } from "node:buffer";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import {
  formatScenario,
  generateScenarios,
  readPipelineSource,
  readRun,
  runScenarioFile,
  type Scenario,
  scenarioFromRun,
  validateOrThrow,
} from "@attractor/pipeline";
import { scenarioPaths } from "@attractor/pipeline/internal";
import { printError } from "../terminal/print.js";
import { UsageError } from "../usage-error.js";
import { withStore } from "../with-store.js";
import { counted } from "./counted.js";

/** Adds scenarios for the edges that a pipeline's own do not cover yet. */
export async function saveGenerated(path: string): Promise<void> {
  const { file, pipelineFile } = scenarioPaths(path);
  const pipeline = validateOrThrow(await readPipelineSource(pipelineFile));
  const { uncovered } = existsSync(file) ? await runScenarioFile(path) : { uncovered: pipeline.edges };
  append(
    file,
    generateScenarios(
      pipeline,
      uncovered.map(({ index }) => index),
    ),
  );
}

/** Adds a run to the scenarios of its pipeline, and gives that pipeline's path. */
export async function saveRun(reference: string, named: string | undefined): Promise<string> {
  const { scenario, run } = await withStore((store) => ({
    scenario: scenarioFromRun(store, reference),
    run: readRun(store, reference),
  }));
  const path = named ?? [run.source.path, resolve(run.cwd, run.source.path)].find((place) => existsSync(place));
  if (path === undefined || !existsSync(scenarioPaths(path).pipelineFile)) {
    throw new UsageError(
      `The run's pipeline, ${path ?? run.source.path}, is not here. Name it: attractor test --from-run ${reference} PIPELINE`,
    );
  }
  const { file } = scenarioPaths(path);
  const earlier = existsSync(file) ? (await runScenarioFile(path)).scenarios : [];
  append(file, earlier.some(({ name }) => name === scenario.name) ? [] : [scenario]);
  return path;
}

/** What is in the file already stays as it is, byte for byte. */
function append(file: string, scenarios: readonly Scenario[]): void {
  const before = existsSync(file) ? readFileSync(file) : Buffer.alloc(0);
  if (scenarios.length > 0) {
    if (before.includes(0) || !isUtf8(before))
      throw new UsageError(`Nothing can be added to ${file} until it is saved as UTF-8.`);
    const gap = before.length === 0 ? "" : before.at(-1) === 0x0a ? "\n" : "\n\n";
    const text = gap + scenarios.map(formatScenario).join("\n");
    appendFileSync(file, before.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text);
  }
  printError(`${file}: ${scenarios.length > 0 ? `added ${counted(scenarios.length, "scenario")}` : "nothing to add"}`);
}

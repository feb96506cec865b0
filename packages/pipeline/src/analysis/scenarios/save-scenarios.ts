import { isUtf8 } from "node:buffer";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import type { Store } from "@attractor/store";
import { validateOrThrow } from "../../language/prepare-pipeline.js";
import { readPipelineSource } from "../../language/read-source.js";
import { readRun } from "../../runs/inspect/read-run.js";
import { formatScenario } from "./format-scenario.js";
import { generateScenarios } from "./generate-scenarios.js";
import type { Scenario } from "./scenario.js";
import { ScenarioError } from "./scenario.js";
import { runScenarioFile, scenarioPaths } from "./scenario-file.js";
import { scenarioFromRun } from "./scenario-of-steps.js";

/** How many scenarios were added to a pipeline's file of them. */
export interface SavedScenarios {
  readonly file: string;
  readonly pipelineFile: string;
  readonly added: number;
}

/** Adds scenarios for the edges that a pipeline's own do not cover yet. */
export async function saveGeneratedScenarios(path: string): Promise<SavedScenarios> {
  const { file, pipelineFile } = scenarioPaths(path);
  const pipeline = validateOrThrow(await readPipelineSource(pipelineFile));
  const { uncovered } = existsSync(file) ? await runScenarioFile(path) : { uncovered: pipeline.edges };
  const wanted = uncovered.map(({ index }) => index);
  return append(path, generateScenarios(pipeline, wanted));
}

/** Adds a run to the scenarios of the pipeline that is named, or else of its own, unless it is there already. */
export async function saveRunAsScenario(store: Store, reference: string, named?: string): Promise<SavedScenarios> {
  const scenario = scenarioFromRun(store, reference);
  const { source, cwd } = readRun(store, reference);
  const path = named ?? [source.path, resolve(cwd, source.path)].find((place) => existsSync(place));
  if (path === undefined || !existsSync(scenarioPaths(path).pipelineFile)) {
    throw new ScenarioError(
      `The run's pipeline, ${path ?? source.path}, is not here. Name it: attractor test --from-run ${reference} PIPELINE`,
    );
  }
  const earlier = existsSync(scenarioPaths(path).file) ? (await runScenarioFile(path)).scenarios : [];
  return append(path, earlier.some(({ name }) => name === scenario.name) ? [] : [scenario]);
}

/** What is in the file already stays as it is, byte for byte. */
function append(path: string, scenarios: readonly Scenario[]): SavedScenarios {
  const { file, pipelineFile } = scenarioPaths(path);
  if (scenarios.length > 0) {
    const before = existsSync(file) ? readFileSync(file) : Buffer.alloc(0);
    if (before.includes(0) || !isUtf8(before))
      throw new ScenarioError(`Nothing can be added to ${file} until it is saved as UTF-8.`);
    const gap = before.length === 0 ? "" : before.at(-1) === 0x0a ? "\n" : "\n\n";
    const text = gap + scenarios.map(formatScenario).join("\n");
    appendFileSync(file, before.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text);
  }
  return { file, pipelineFile, added: scenarios.length };
}

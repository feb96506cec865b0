import { statSync } from "node:fs";
import {
  InvalidPipelineError,
  type PipelineSource,
  type ReadyMadePipeline,
  readPipelineSource,
  readyMadePipelines,
  ScenarioError,
  UnreadablePipelineError,
} from "@attractor/pipeline";
import { createSuggester } from "@attractor/pipeline/internal/values";
import { UsageError } from "../terminal/errors.js";

/** What an argument names. `readyMade` is set if that is no file of the user's. */
interface FoundPipeline {
  readonly source: PipelineSource;
  readonly readyMade?: ReadyMadePipeline;
}

const BARE_NAME = /^[\w-]+$/;

/** A file; or for a bare name that is no file, `NAME.dot`, or else the ready-made pipeline. */
export async function findPipeline(argument: string): Promise<FoundPipeline> {
  const file = BARE_NAME.test(argument) ? [argument, `${argument}.dot`].find(isFile) : argument;
  if (file !== undefined) return { source: await readPipelineSource(file) };
  const readyMade = await readyMadeNamed(argument);
  if (readyMade) return { source: readyMade.source, readyMade };
  const lack = statSync(argument, { throwIfNoEntry: false }) ? "it is a folder" : "there is no such file";
  throw new UnreadablePipelineError(argument, `${lack}, and ${await noneIsNamed(argument)}`);
}

async function readyMadeNamed(name: string): Promise<ReadyMadePipeline | undefined> {
  return (await readyMadePipelines()).find((pipeline) => pipeline.name === name);
}

export async function requireReadyMade(name: string): Promise<ReadyMadePipeline> {
  const pipeline = await readyMadeNamed(name);
  if (pipeline) return pipeline;
  throw new UsageError(`Cannot find "${name}": ${await noneIsNamed(name)}.`);
}

/** The name of the ready-made pipeline that was probably meant. */
export async function nearestName(typed: string): Promise<string | undefined> {
  const names = (await readyMadePipelines()).map(({ name }) => name);
  return createSuggester(names)(typed) ?? names.find((name) => typed.length > 2 && name.startsWith(typed));
}

/** A clause that says so, and what to do. */
async function noneIsNamed(typed: string): Promise<string> {
  const nearest = await nearestName(typed);
  const suggestion = nearest === undefined ? "" : `Did you mean \`${nearest}\`? `;
  return `no ready-made pipeline has that name. ${suggestion}\`attractor pipelines\` lists them`;
}

function isFile(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() === false;
}

/** Whether an error is about one file, so that a command can report it and go on with the rest. */
export function isAuthorsMistake(error: unknown): error is Error {
  return [InvalidPipelineError, ScenarioError, UnreadablePipelineError].some((kind) => error instanceof kind);
}

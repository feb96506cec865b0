import {
  DrawingError,
  drawPipeline,
  InvalidPipelineError,
  type PipelineSource,
  type PrepareOptions,
  parseDot,
  preparePipeline,
  type ReadyMadePipeline,
  readyMadePipelines,
} from "@attractor/pipeline";
import { checkInputs, declaredVariables } from "@attractor/pipeline/internal";
import type { Validation } from "../api/diagnostics.js";
import type { StartRequest, ValidateRequest } from "../api/requests.js";
import type { Roots } from "./roots.js";
import { badField, badFields } from "./service-error.js";

/** The pipeline that a request gives or names. */
export interface Submission {
  readonly source: PipelineSource;
  readonly readyMade?: ReadyMadePipeline;
}

/** Reads a request's pipeline, if it has one. */
export async function submissionOf(
  { dot, file, pipeline }: Pick<ValidateRequest, "dot" | "file" | "pipeline">,
  roots: Roots,
  workspace: string,
): Promise<Submission | undefined> {
  if ([dot, file, pipeline].filter((way) => way !== undefined).length > 1) {
    throw badField("", "Give only one of `dot`, `file` and `pipeline`.");
  }
  if (dot !== undefined) return { source: await roots.read(dot, workspace) };
  if (file !== undefined) return { source: await roots.readFile(file, workspace) };
  if (pipeline === undefined) return undefined;
  const all = await readyMadePipelines();
  const readyMade = all.find(({ name }) => name === pipeline);
  if (readyMade) return { source: readyMade.source, readyMade };
  throw badField(
    "pipeline",
    `"${pipeline}" is none of the ready-made pipelines: ${all.map(({ name }) => name).join(", ")}.`,
  );
}

/** The variables for a ready-made pipeline, with the project's test command. It refuses an unknown or missing input. */
export function inputsFor(
  pipeline: ReadyMadePipeline,
  { goal, vars }: Pick<ValidateRequest, "goal" | "vars">,
  findTestCommand: () => string | undefined,
): Record<string, string> {
  const { variables, unknown, missing } = checkInputs(pipeline, { goal, variables: vars }, findTestCommand);
  const names = pipeline.inputs.map(({ name }) => name).join(", ");
  const mistakes = [
    ...unknown.map((name) => ({
      field: `vars.${name}`,
      message: `${pipeline.name} has no input "${name}". It has: ${names}.`,
    })),
    ...missing.map(({ name, description }) => {
      const field = name === "goal" ? name : `vars.${name}`;
      return { field, message: `${pipeline.name} needs \`${field}\`: ${description}` };
    }),
  ];
  if (mistakes.length > 0) throw badFields(mistakes);
  return variables;
}

/** The goal of a request that has no pipeline. */
export function goalAlone({ goal, vars = {}, simulate }: StartRequest): string {
  if (goal === undefined)
    throw badField("dot", "Give `dot`, `file` or `pipeline`; or a `goal` alone, to have it planned.");
  if (Object.keys(vars).length > 0) throw badField("vars", "A goal alone has no variables.");
  if (simulate) throw badField("simulate", "A goal alone cannot be simulated, since a model makes its plan.");
  return goal;
}

/** Whether to draw a pipeline that is checked, as is the default, and when to give that up. */
export interface ValidateOptions {
  readonly draw?: boolean;
  readonly signal?: AbortSignal;
}

/** Checks a pipeline, and draws as much as can be read, even if it has errors. */
export async function validate(
  source: PipelineSource,
  options: PrepareOptions,
  { draw = true, signal }: ValidateOptions,
): Promise<Validation> {
  const { ok, nodes, edges, diagnostics } = preparePipeline(source, options);
  const validation: Validation = { ok, nodes, edges, diagnostics, variables: [] };
  try {
    validation.variables = declaredVariables(parseDot(source)).map(({ name, defaultValue }) => ({
      name,
      defaultValue,
    }));
    if (draw) validation.svg = await drawPipeline(source, { signal });
  } catch (error) {
    if (error instanceof DrawingError) validation.drawingProblem = error.message;
    else if (!(error instanceof InvalidPipelineError)) throw error;
  }
  return validation;
}

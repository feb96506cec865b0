import { type PipelineSource, type ReadyMadePipeline, readyMadePipelines } from "@attractor/pipeline";
import type { StartRequest, ValidateRequest } from "../api/requests.js";
import type { Roots } from "./roots.js";
import { badField } from "./service-error.js";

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
  { name, inputs }: ReadyMadePipeline,
  { goal, vars = {} }: Pick<ValidateRequest, "goal" | "vars">,
  findTestCommand: () => string | undefined,
): Record<string, string> {
  const names = inputs.map((input) => input.name);
  const unknown = Object.keys(vars).find((variable) => !names.includes(variable));
  if (unknown !== undefined) throw badField("vars", `${name} has no input "${unknown}". It has: ${names.join(", ")}.`);
  const test = names.includes("test") ? (vars.test ?? findTestCommand()) : undefined;
  const variables = test === undefined ? vars : { ...vars, test };
  for (const input of inputs) {
    const field = input.name === "goal" ? "goal" : `vars.${input.name}`;
    const value = (field === "goal" ? goal : undefined) ?? variables[input.name] ?? input.default;
    if (!value?.trim()) throw badField(field, `${name} needs \`${field}\`: ${input.description}`);
  }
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

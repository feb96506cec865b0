import {
  DrawingError,
  drawPipeline,
  InvalidPipelineError,
  type PipelineSource,
  type PrepareOptions,
  parseDot,
  preparePipeline,
} from "@attractor/pipeline";
import { declaredVariables } from "@attractor/pipeline/internal";
import type { Validation } from "../api/diagnostics.js";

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

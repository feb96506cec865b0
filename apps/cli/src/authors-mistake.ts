import { InvalidPipelineError, ScenarioError, UnreadablePipelineError } from "@attractor/pipeline";

/** Whether an error is about one file, so that a command can report it and go on with the rest. */
export function isAuthorsMistake(error: unknown): error is Error {
  return [InvalidPipelineError, ScenarioError, UnreadablePipelineError].some((kind) => error instanceof kind);
}

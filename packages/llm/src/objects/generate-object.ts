import { generate } from "../generate/generate.js";
import { type ObjectOptions, type ObjectResult, ObjectTask } from "./object-task.js";

/** Asks a model for a value that matches a schema. Throws `NoObjectGeneratedError` if the reply does not. */
export async function generateObject<Output = unknown>(options: ObjectOptions<Output>): Promise<ObjectResult<Output>> {
  const task = new ObjectTask(options);
  return task.read(await generate(task.options));
}

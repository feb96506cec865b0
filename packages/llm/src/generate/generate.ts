import type { GenerateOptions } from "./options.js";
import type { GenerateResult } from "./results.js";
import { toolLoop } from "./tool-loop.js";

/** Asks a model, runs the tools that it calls, and retries what is transient. */
export async function generate(options: GenerateOptions): Promise<GenerateResult> {
  const generation = toolLoop(options, false);
  for (;;) {
    const { done, value } = await generation.next();
    if (done) return value;
  }
}

import { join, relative } from "node:path";
import { LocalExecutionEnvironment } from "@attractor/agent";
import { InvalidPipelineError, parseDot, readPipelineSource, UnreadablePipelineError } from "@attractor/pipeline";
import { declaredVariables } from "@attractor/pipeline/internal";
import * as z from "zod";
import { brief } from "./sizes.js";

const TEXT_LENGTH = 300;

export const pipelineInput = z.object({
  name: z.string().describe("Give it in `vars`; but `goal` is an argument of its own"),
  description: z.string().optional(),
  default: z.string().optional().describe("Without one, the input must be given"),
});

export const projectPipeline = z.object({
  file: z.string().describe("Give this as `file`"),
  goal: z.string().optional(),
  inputs: z.array(pipelineInput),
  problem: z.string().optional().describe("Why it cannot be read"),
});

/** The `.dot` files under the roots that git does not ignore. Those under the first are named from there. */
export async function findDotFiles(roots: readonly string[], signal: AbortSignal): Promise<string[]> {
  const found = new Set<string>();
  for (const root of roots) {
    const environment = new LocalExecutionEnvironment({ workingDirectory: root });
    try {
      for (const path of (await environment.glob("**/*.dot", ".", { signal })).sort()) found.add(join(root, path));
    } finally {
      await environment.cleanup();
    }
  }
  return [...found];
}

export async function describeFile(path: string, firstRoot: string): Promise<z.infer<typeof projectPipeline>> {
  const near = relative(firstRoot, path);
  const file = near.startsWith("../") ? path : near;
  try {
    const graph = parseDot(await readPipelineSource(path, { refuse: () => "a list does not need it" }));
    const inputs = declaredVariables(graph).map(({ name, defaultValue }) => ({
      name,
      default: defaultValue && brief(defaultValue, TEXT_LENGTH),
    }));
    const { goal } = graph.attributes;
    return { file, goal: goal && brief(goal, TEXT_LENGTH), inputs };
  } catch (error) {
    if (!(error instanceof InvalidPipelineError || error instanceof UnreadablePipelineError)) throw error;
    return { file, inputs: [], problem: brief(error.message, TEXT_LENGTH) };
  }
}

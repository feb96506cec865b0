import { join, relative } from "node:path";
import { LocalExecutionEnvironment } from "@attractor/agent";
import * as z from "zod";
import { inReader } from "../service/reader.js";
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

export async function describeFile(
  path: string,
  firstRoot: string,
  signal: AbortSignal,
): Promise<z.infer<typeof projectPipeline>> {
  const near = relative(firstRoot, path);
  const file = near.startsWith("../") ? path : near;
  const { goal, variables, problem } = await inReader("outline", [path], signal);
  const shorten = (text: string | undefined): string | undefined => text && brief(text, TEXT_LENGTH);
  const inputs = variables.map(({ name, defaultValue }) => ({ name, default: shorten(defaultValue) }));
  return { file, goal: shorten(goal), inputs, problem: shorten(problem) };
}

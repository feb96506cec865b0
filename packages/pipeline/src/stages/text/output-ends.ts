import { fenced, tailOf } from "@attractor/agent/internal";

/** For a model: a section with the end of each of a command's two streams that is not empty. */
export function outputEnds(stdout: string, stderr: string, length: number): string[] {
  return Object.entries({ output: stdout, "error output": stderr })
    .filter(([, text]) => text !== "")
    .map(([name, text]) => `The end of its ${name}:\n${fenced(tailOf(text, length))}`);
}

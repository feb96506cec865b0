import { Git as GitProcess, type GitVariables } from "@attractor/agent/internal";

export { orNothing } from "@attractor/agent/internal";

/** Runs git in a folder and gives its output, less its last line end. */
export type Git = (folder: string, ...args: string[]) => Promise<string>;

export function gitWith(variables: GitVariables): Git {
  return (folder, ...args) => new GitProcess(folder, variables).text(args);
}

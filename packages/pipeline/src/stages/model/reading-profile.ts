import { globTool, grepTool, listDirTool, type Profile, readFileTool } from "@attractor/agent";

const PROMPT =
  "You are one part of an automated pipeline, and nobody answers questions. You can read and search the workspace, " +
  "with paths relative to it, and cannot change it or run commands. Say only what you have seen.";

/** An independent reader is not given the project's instructions or git's log, which the stage may have written. */
export function readingProfile(independent: boolean): Profile {
  return {
    id: "reading",
    prompt: PROMPT,
    tools: [readFileTool, grepTool, globTool, listDirTool],
    instructionFiles: independent ? [] : ["AGENTS.md"],
    describesEnvironment: !independent,
    subagents: false,
    parallelToolCalls: true,
  };
}

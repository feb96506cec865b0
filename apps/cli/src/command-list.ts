import type { Command } from "commander";

interface CommandEntry {
  readonly name: string;
  /** Its line in `attractor --help`. */
  readonly summary: string;
  /** The command's file, whose `define` adds the arguments, flags and action. */
  load(): Promise<{ define(command: Command): void }>;
}

/** Every command, in the order of `attractor --help`. */
export const commands: readonly CommandEntry[] = [
  { name: "validate", summary: "Check pipelines without running them", load: () => import("./commands/validate.js") },
  { name: "agent", summary: "Have a coding agent do a task", load: () => import("./commands/agent.js") },
  { name: "resume", summary: "Go on with a session", load: () => import("./commands/resume.js") },
];

import type { AgentTool } from "../tools/agent-tool.js";

/** The prompt and tools that suit one family of models. To change one, spread it: `{...profiles.openai, tools}`. */
export interface Profile {
  readonly id: string;
  /** The first layer of the system prompt. */
  readonly prompt: string;
  readonly tools: readonly AgentTool[];
  /** The files of project instructions that are looked for in each folder, from the repository's root down. */
  readonly instructionFiles: readonly string[];
  /** Whether the system prompt describes the working directory, the platform and the state of git. */
  readonly describesEnvironment: boolean;
  /** Whether the model may spawn subagents. */
  readonly subagents: boolean;
  /** Whether the calls of one reply that only read run at the same time. */
  readonly parallelToolCalls: boolean;
}

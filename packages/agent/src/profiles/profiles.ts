import type { AgentTool } from "../tools/agent-tool.js";
import { analyzeCodeTool } from "../tools/analyze-code.js";
import { applyPatchTool } from "../tools/apply-patch.js";
import { editFileTool } from "../tools/edit-file.js";
import { globTool } from "../tools/glob.js";
import { grepTool } from "../tools/grep.js";
import { listDirTool } from "../tools/list-dir.js";
import { readFileTool } from "../tools/read-file.js";
import { readManyFilesTool } from "../tools/read-many-files.js";
import { shellTool } from "../tools/shell.js";
import { writeFileTool } from "../tools/write-file.js";
import { anthropicPrompt, chatPrompt, compactPrompt, geminiPrompt, openaiPrompt } from "./prompts.js";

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

/** The name of a built-in profile. `compact` is for small local models, and `chat` has no coding tools. */
export type ProfileName = "anthropic" | "openai" | "gemini" | "compact" | "chat";

const largeModel = { describesEnvironment: true, subagents: true, parallelToolCalls: true };

/** The built-in profiles. */
export const profiles: Readonly<Record<ProfileName, Profile>> = {
  anthropic: {
    ...largeModel,
    id: "anthropic",
    prompt: anthropicPrompt,
    tools: [readFileTool, writeFileTool, editFileTool, shellTool, grepTool, globTool, listDirTool, analyzeCodeTool],
    instructionFiles: ["AGENTS.md", "CLAUDE.md"],
  },
  openai: {
    ...largeModel,
    id: "openai",
    prompt: openaiPrompt,
    tools: [readFileTool, applyPatchTool, writeFileTool, shellTool, grepTool, globTool, listDirTool, analyzeCodeTool],
    instructionFiles: ["AGENTS.md", ".codex/instructions.md"],
  },
  gemini: {
    ...largeModel,
    id: "gemini",
    prompt: geminiPrompt,
    tools: [
      readFileTool,
      readManyFilesTool,
      writeFileTool,
      editFileTool,
      shellTool,
      grepTool,
      globTool,
      listDirTool,
      analyzeCodeTool,
    ],
    instructionFiles: ["AGENTS.md", "GEMINI.md"],
  },
  compact: {
    id: "compact",
    prompt: compactPrompt,
    tools: [readFileTool, writeFileTool, editFileTool, shellTool, grepTool, globTool, analyzeCodeTool],
    instructionFiles: ["AGENTS.md"],
    describesEnvironment: true,
    subagents: false,
    parallelToolCalls: true,
  },
  chat: {
    id: "chat",
    prompt: chatPrompt,
    tools: [],
    instructionFiles: [],
    describesEnvironment: false,
    subagents: false,
    parallelToolCalls: true,
  },
};

const SMALL_WINDOW = 64_000;

/** The profile for a model: by its family, whichever provider serves it, and otherwise by its size. */
export function profileFor(provider: string, model: string, knownWindow: number | undefined): Profile {
  if (provider === "ollama") return profiles.compact;
  if (/(^|[/.])claude-/.test(model)) return profiles.anthropic;
  if (/(^|\/)(gpt-\d|o\d|codex)/.test(model)) return profiles.openai;
  if (/(^|\/)gemini-/.test(model)) return profiles.gemini;
  if (knownWindow !== undefined && knownWindow < SMALL_WINDOW) return profiles.compact;
  if (provider === "anthropic" || provider === "openai" || provider === "gemini") return profiles[provider];
  return knownWindow === undefined ? profiles.compact : profiles.anthropic;
}

/** A built-in profile. The name may come from a user, so it is checked. */
export function profileNamed(name: string): Profile {
  const profile = Object.values(profiles).find(({ id }) => id === name);
  if (profile) return profile;
  throw new RangeError(`There is no profile "${name}". The profiles are: ${Object.keys(profiles).join(", ")}.`);
}

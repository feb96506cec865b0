import type { AgentDefinition } from "./definition.js";

/** The agents that need no settings. */
export const presets: Readonly<Record<string, AgentDefinition>> = {
  claude: { command: "claude-agent-acp", asksPermission: true, provider: "anthropic" },
  codex: { command: "codex-acp", provider: "openai" },
  gemini: { command: "gemini", args: ["--acp"], asksPermission: true, provider: "gemini", modelFlag: "--model" },
  opencode: { command: "opencode", args: ["acp"] },
};

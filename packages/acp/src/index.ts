export type { AgentDefinition } from "./agents/definition.js";
export { presets } from "./agents/presets.js";
export { outsideAgents } from "./outside-agents.js";

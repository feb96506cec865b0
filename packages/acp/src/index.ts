export type { AgentDefinition } from "./agents/definition.js";
export { presets } from "./agents/presets.js";
export { type AgentStatus, agentStatus } from "./launch/inspect-agent.js";
export { outsideAgents } from "./outside-agents.js";

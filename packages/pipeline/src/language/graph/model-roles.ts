/** The parts that a stage may name in place of a model. */
export const modelRoles = ["planner", "executor", "verifier", "extractor"] as const;

/** A part that a model plays. */
export type ModelRole = (typeof modelRoles)[number];

/** The name of Attractor's own agent. */
export const BUILT_IN_AGENT = "attractor";

/** In place of an agent's name: the one that the vendor of the stage's model makes. */
export const VENDORS_AGENT = "cli";
export const agentsByProvider = { anthropic: "claude", openai: "codex", gemini: "gemini" } as const;

/** Wherever a model is named, `agent:NAME` or `agent:NAME/MODEL` names an agent instead. */
export function readAgentReference(name = ""): { agent: string; model?: string } | undefined {
  const [, agent, model] = /^agent:([^/]+)(?:\/(.+))?$/.exec(name) ?? [];
  return agent === undefined ? undefined : { agent, model };
}

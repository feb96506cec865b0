import { exportSession } from "@attractor/agent";
import { sessionFormat } from "@attractor/agent/internal";
import type { OutsideAgent } from "@attractor/pipeline";
import type { AgentDefinition } from "./agents/definition.js";
import { presets } from "./agents/presets.js";

const capabilities = { tools: true, sessions: true, models: false, asksFirst: false };

/** Makes a run's `agents` option. The protocol's code is loaded when one of them is first used. */
export function outsideAgents(
  definitions: Readonly<Record<string, AgentDefinition>> = presets,
): Record<string, OutsideAgent> {
  return Object.fromEntries(
    Object.entries(definitions).map(([name, definition]) => [name, outsideAgent(name, definition)]),
  );
}

function outsideAgent(name: string, definition: AgentDefinition): OutsideAgent {
  const program = { name, definition };
  return {
    name,
    problems: async (uses, run) => (await import("./client/check-agent.js")).problemsOf(program, uses, run),
    notes: async (uses, run) => (await import("./client/check-agent.js")).notesOn(program, uses, run),
    stageAgent: (host) => ({
      capabilities,
      async open(stage, request, link) {
        const { AgentConversation } = await import("./client/conversation.js");
        return new AgentConversation({ program, host, stage, request, link }).joined();
      },
      hasSession: (sessionId) => host.store.info(sessionFormat, sessionId) !== undefined,
      transcript: (sessionId) => exportSession(host.store, sessionId),
      isSmall: async () => false,
    }),
  };
}

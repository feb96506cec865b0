import type { Backend, StageResult } from "../context/handler.js";
import type { AgentCapabilities, AgentResponse, Conversation, StageAgent } from "../context/stage-agent.js";
import type { StageContext } from "../context/stage-context.js";

export const backendCapabilities: AgentCapabilities = {
  tools: false,
  sessions: false,
  models: false,
  asksFirst: false,
};

/** A program's own function, in place of an agent. */
export function backendAgent(backend: Backend): StageAgent {
  return {
    capabilities: backendCapabilities,
    open: async (stage) => conversationWith(backend, stage),
    hasSession: () => false,
    transcript: () => undefined,
    isSmall: async () => false,
  };
}

/** A back end keeps no history, so each message repeats the ones before it. */
function conversationWith(backend: Backend, stage: StageContext): Conversation {
  const transcript: string[] = [];

  async function ask(name: string): Promise<string | StageResult> {
    await stage.save();
    const reached = stage.budget.reached();
    if (reached) return { status: "paused", pause: { cause: reached.bound, reason: reached.reason } };
    const answer = await backend(stage, transcript.join("\n\n"));
    const final = typeof answer === "string" || answer.status !== "paused";
    if (final && !stage.signal.aborted) stage.note(name, answer);
    return answer;
  }

  return {
    async say(name, text): Promise<AgentResponse> {
      transcript.push(stage.masker.mask(text));
      const answer = stage.recall<string | StageResult>(name) ?? (await ask(name));
      if (typeof answer !== "string") return { type: "result", result: answer };
      transcript.push(`## Your reply\n${answer}`);
      return { type: "reply", text: answer };
    },
    close: () => Promise.resolve(),
  };
}

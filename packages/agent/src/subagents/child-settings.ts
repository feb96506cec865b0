import type { ModelReference } from "@attractor/llm";
import type { SpawnedRecord } from "../journal/records.js";
import { subagentPrompt } from "../profiles/prompts.js";
import type { SessionSettings } from "../session/session-options.js";

/** A subagent's settings: its parent's, but for those that suit only the parent's model or role. */
export function childSettings(
  parent: SessionSettings,
  parentTarget: Required<ModelReference>,
  { model, provider, maxTurns }: SpawnedRecord,
): SessionSettings {
  const tunedForParent = { profile: undefined, contextWindow: undefined, maxTokens: undefined };
  return {
    ...parent,
    ...(model !== parentTarget.model && tunedForParent),
    model,
    provider,
    maxTurns,
    maxSubagentDepth: (parent.maxSubagentDepth ?? 1) - 1,
    // Only the parent may end the parent's turn.
    tools: parent.tools?.filter(({ endsTurn }) => !endsTurn),
    instructions: [parent.instructions, subagentPrompt].filter(Boolean).join("\n\n"),
    metadata: undefined,
  };
}

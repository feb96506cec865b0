import { type AgentTool, Session, type SessionOptions, type TurnResult } from "@attractor/agent";
import { ContentFilterError, ContextLengthError } from "@attractor/llm";
import { failure } from "../../engine/outcome.js";
import type { Pause } from "../../engine/protocol.js";
import type { ActiveStage } from "../active-stage.js";
import type { Conversation, Said, Settled } from "./conversation.js";
import { readingProfile } from "./reading-profile.js";
import { type ModelChoice, stageModel } from "./stage-model.js";
import { APPROVAL_REMEDY, permissionsFor } from "./stage-permissions.js";
import { relaySteering } from "./steering.js";
import { toolHooks } from "./tool-hooks.js";

const UNATTENDED =
  "You are one stage of an automated pipeline. Nobody reads along or answers questions, so decide for yourself and " +
  "finish the task. Do only this stage's task: later stages do the rest. Your last reply is passed on to them, so " +
  "put in it whatever they need from you.";

/** An independent session has no author to set `max_turns` for it. */
const INDEPENDENT_TURNS = 40;

export interface ConversationOptions {
  readonly sessionId: string;
  /** The tool that ends the stage, if it has one. */
  readonly endingTool?: AgentTool;
  readonly codingTools: boolean;
  readonly moreTools?: readonly AgentTool[];
  /** In place of the stage's own model. */
  readonly model?: ModelChoice;
  /** Of the coding tools, it gets only those that read. By default, as the node says. */
  readonly readOnly?: boolean;
  /** It looks at the stage's work, and shares nothing with the model that did it: no prompt, hook or steering. */
  readonly independent?: boolean;
}

/** A stage's exchange with the coding agent. The session has its own journal, so it resumes from its last reply. */
export async function agentConversation(stage: ActiveStage, options: ConversationOptions): Promise<Conversation> {
  const { run, node, order } = stage;
  const choice = options.model ?? stageModel(node, run.settings);
  const { readOnly = node.llm.readOnly, independent = false } = options;
  if (!choice) throw new Error(`${node.id} names no model, and the run has no default.`);
  stage.delegateTo(options.sessionId, independent);
  const session: Session = new Session({
    ...choice,
    client: run.services.client,
    store: run.store,
    id: options.sessionId,
    parentId: run.id,
    environment: options.codingTools ? await run.environments.forModel(stage) : run.environments.forAuthor,
    profile: options.codingTools ? (readOnly ? readingProfile(independent) : undefined) : "chat",
    tools: [options.endingTool ?? [], options.moreTools ?? []].flat(),
    mcpServers: options.codingTools && !readOnly ? run.services.mcpServers : undefined,
    ...(independent ? { maxToolRoundsPerInput: INDEPENDENT_TURNS } : workerSettings(stage)),
    defaultCommandTimeoutMs: run.settings.defaultCommandTimeoutMs,
    budget: run.budget,
    retry: { ...run.services.retry, answered: run.answeredProviders },
    permissions: { ...permissionsFor(stage), ...(readOnly && { mode: "read-only" }) },
    approve: stage.approve,
    onEvent(event) {
      if (event.type === "retrying") stage.providerTrouble = event.reason;
      if (event.type === "assistant_text_end") stage.providerTrouble = undefined;
      if (event.type === "steering_injected") steering?.observe(event);
      run.emit({ type: "agent", node: node.id, serial: order.serial, event });
    },
  });
  const steering = independent ? undefined : relaySteering(stage, session);
  const model = run.services.client.models.get(choice.model)?.model ?? choice.model;
  // A thread goes on in the stage's first session, whoever finished its work.
  if (!independent) stage.usage = { sessionId: options.sessionId, costUsd: 0, ...stage.usage, model };
  return {
    async say(name, text) {
      const turn = await session.submit(text, { key: `${order.serial}:${name}`, signal: stage.signal });
      stage.addCost(turn.spend.costUsd);
      return saidOf(turn);
    },
    async close() {
      steering?.stop();
      await session.close();
    },
  };
}

function workerSettings(stage: ActiveStage): Partial<SessionOptions> {
  const { run, node } = stage;
  return {
    systemPrompt: run.settings.systemPrompt,
    instructions: [UNATTENDED, run.settings.instructions].filter(Boolean).join("\n\n"),
    reasoningEffort: node.llm.reasoningEffort,
    hooks: toolHooks(stage),
    maxToolRoundsPerInput: node.llm.maxTurns,
  };
}

function saidOf(turn: TurnResult): Said {
  const failed = (reason: string): Settled => ({ type: "result", result: { ...failure(reason), output: turn.text } });
  const stalled = (reason: string): Said => ({ ...failed(reason), stalled: { reason, text: turn.text } });
  const paused = (pause: Pause): Said => ({ type: "result", result: { status: "paused", pause } });
  switch (turn.status) {
    case "completed":
      if (turn.doubt) return stalled(turn.doubt);
      if (!turn.endedBy) return { type: "reply", text: turn.text };
      return { type: "reply", text: turn.textBeside ?? "", report: turn.endedBy.arguments, earlierText: turn.text };
    case "truncated":
      return stalled("the model's last reply was cut off by its output limit or its provider");
    case "refused":
      return failed("the model refused to answer");
    case "turn_limit":
      return stalled("the agent used all of its turns without finishing");
    case "interrupted":
      return failed("it was interrupted");
    case "paused": {
      const remedy = turn.cause === "approval" ? APPROVAL_REMEDY : "";
      return paused({ cause: turn.cause, reason: turn.reason + remedy });
    }
    case "error":
      // These two are about what the stage sent. Anything else is the provider's trouble, and no verdict on the stage.
      if (turn.error instanceof ContextLengthError || turn.error instanceof ContentFilterError)
        return failed(turn.error.message);
      return paused({ cause: "provider", reason: turn.error.message });
  }
}

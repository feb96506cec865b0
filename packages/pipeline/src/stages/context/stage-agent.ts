import type { AgentTool, SessionEvent, SessionHooks } from "@attractor/agent";
import type { StageResult } from "./handler.js";
import type { StageContext } from "./stage-context.js";
import type { ModelChoice } from "./stage-model.js";

/** The part that an agent plays in a stage. A `successor` takes over from a worker whose work did not pass. */
export type AgentRole = "worker" | "successor" | "planner" | "judge" | "extractor";

/** What an agent can do. Stages go by this, and never by which agent it is. */
export interface AgentCapabilities {
  /** It takes our tools and hooks. Without them its verdict is read from its text, and its calls go unseen. */
  readonly tools: boolean;
  /** It keeps sessions, which go on after a restart and can serve a thread. */
  readonly sessions: boolean;
  /** It answers with the run's models and keys, and reports what that costs. */
  readonly models: boolean;
  /** It asks before it acts, so the run's permissions and `read_only` bind it. */
  readonly asksFirst: boolean;
}

/** Whatever does a stage's talking to a model: the built-in agent, or a program's own `backend`. */
export interface StageAgent {
  readonly capabilities: AgentCapabilities;
  open(stage: StageContext, request: ConversationRequest, link: RunLink): Promise<Conversation>;
  hasSession(sessionId: string): boolean;
  /** A session as text, if it keeps any. */
  transcript(sessionId: string): string | undefined;
  /** Whether this model needs the tighter prompts of a small one. */
  isSmall(model: ModelChoice | undefined, signal: AbortSignal): Promise<boolean>;
}

export interface ConversationRequest {
  readonly role: AgentRole;
  readonly sessionId: string;
  /** In place of the stage's own model. */
  readonly model?: ModelChoice;
  /** Which of the coding tools it gets. */
  readonly access: "none" | "read" | "write";
  /** Our own tools, such as the one that gives its verdict and ends its turn. */
  readonly tools?: readonly AgentTool[];
  readonly hooks?: SessionHooks;
  /** In place of the stage's own. */
  readonly signal?: AbortSignal;
}

/** What joins a conversation to its run. */
export interface RunLink {
  /** The providers that have answered in this run, whose errors are borne for longer. */
  readonly answeredProviders: Set<string>;
  onEvent(event: SessionEvent): void;
}

/** A stage's exchange with an agent. A message with a name that was used before is not sent, or paid for, again. */
export interface Conversation {
  /** The id of the model that answers, if the agent says. */
  readonly model?: string;
  /** Only if it can hear a message in the middle of its work. */
  readonly steering?: {
    send(text: string): void;
    /** Takes back, and gives, the messages that it has not heard. */
    withdraw(): string[];
  };
  say(name: string, text: string): Promise<AgentResponse>;
  close(): Promise<void>;
}

/** What came of one message. */
export type AgentResponse = AgentReply | AgentStop;

/** A whole reply. */
export interface AgentReply {
  readonly type: "reply";
  readonly text: string;
  /** The arguments of the tool that ended its turn, if one did. */
  readonly report?: unknown;
  /** The last thing that the model said, which a reply that is only a call may have left to stand. */
  readonly earlierText?: string;
}

/** Something that settles the stage whatever the reply says: a pause, a refusal, a limit. */
export interface AgentStop {
  readonly type: "result";
  readonly result: StageResult;
  /** The result is a failure of the model to finish its turn. Another message, or another model, may get further. */
  readonly stalled?: { readonly reason: string; readonly text: string };
}

export const APPROVAL_REMEDY = "\nResume at a terminal, with an --allow rule, or with --permissions full.";

import type { AgentTool, EnvironmentOptions, SessionEvent, SessionHooks } from "@attractor/agent";
import type { Store } from "@attractor/store";
import type { PipelineNode } from "../../language/graph/pipeline.js";
import type { RunSettings } from "../../record/settings.js";
import type { StageResult } from "./handler.js";
import type { StageContext } from "./stage-context.js";
import type { AgentChoice, ModelChoice } from "./stage-model.js";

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
  /** Each of its calls waits for our hooks, so what one call wrote can be told from the rest. */
  readonly asksFirst: boolean;
}

/** Whatever does a stage's talking to a model: the built-in agent, an outside one, or a program's own `backend`. */
export interface StageAgent {
  readonly capabilities: AgentCapabilities;
  open(stage: StageContext, request: ConversationRequest, link: RunLink): Promise<Conversation>;
  hasSession(sessionId: string): boolean;
  /** A session as text, if it keeps any. */
  transcript(sessionId: string): string | undefined;
  /** Whether this model needs the tighter prompts of a small one. */
  isSmall(model: ModelChoice | undefined, signal: AbortSignal): Promise<boolean>;
}

/** A coding agent that is a program of its own. `outsideAgents` of `@attractor/acp` makes these. */
export interface OutsideAgent {
  readonly name: string;
  /** @internal */
  stageAgent(host: AgentHost): StageAgent;
  /** @internal What keeps it from these parts in a run. It may start the program, to ask what that offers. */
  problems(uses: readonly AgentUse[], run: PlannedUse): Promise<string[]>;
  /** @internal What the run says of it before the first stage. */
  notes(uses: readonly AgentUse[], run: PlannedUse): Promise<string[]>;
}

export interface AgentHost {
  readonly store: Store;
  /** The user's variables, with the providers' keys. */
  readonly env: Readonly<Record<string, string | undefined>>;
}

/** A part that an outside agent is to play at a node. */
export interface AgentUse extends Pick<ConversationRequest, "role" | "access"> {
  readonly node: PipelineNode;
  readonly choice: AgentChoice;
}

/** A run that is about to use an outside agent. */
export interface PlannedUse extends AgentHost {
  readonly settings: RunSettings;
  /** How a process that only looks at the workspace is confined. */
  readonly sandbox: EnvironmentOptions & { readonly workingDirectory: string };
  readonly hasMcpServers: boolean;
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

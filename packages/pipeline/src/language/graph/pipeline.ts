import type { JsonSchema, ReasoningEffort } from "@attractor/llm";
import type { Condition } from "../conditions/condition.js";

/** A place in a pipeline's source, counted from 1. */
export interface Position {
  readonly line: number;
  readonly column: number;
}

/** How much of the run so far an LLM stage is shown. */
export type Fidelity = "full" | "truncate" | "compact" | "summary:low" | "summary:medium" | "summary:high";

/** Limits that pause a run when they are reached. */
export interface Bounds {
  /** Visits to one node, counted per branch. */
  readonly maxVisits?: number;
  readonly maxCostUsd?: number;
  readonly maxTokensTotal?: number;
  readonly maxDurationMs?: number;
}

/** The bounds on visits to a node that hold where `maxVisits` is not set. */
export const DEFAULT_MAX_VISITS = 100;
export const DEFAULT_MAX_FAILURES_IN_A_ROW = 10;

/** The wait before a stage is tried again. */
export interface Backoff {
  readonly initialDelayMs: number;
  readonly factor: number;
  readonly maxDelayMs: number;
  readonly jitter: boolean;
}

/** A route from one node to another. */
export interface PipelineEdge {
  /** Its position in `Pipeline.edges`. */
  readonly index: number;
  readonly from: string;
  readonly to: string;
  readonly label: string;
  /** An edge without one is plain. */
  readonly condition?: Condition;
  /** The condition as its author wrote it, or empty. */
  readonly conditionText: string;
  readonly weight: number;
  readonly fidelity?: Fidelity;
  readonly threadId?: string;
  readonly loopRestart: boolean;
  /** At a human gate, the edge that an answer in free text takes. */
  readonly freeform: boolean;
  readonly position: Position;
}

/** What a stage that asks a model needs. The stylesheet and the graph's defaults are applied. */
export interface LlmSettings {
  readonly model?: string;
  readonly provider?: string;
  readonly reasoningEffort?: ReasoningEffort;
  /** False for `shape=tab`, which is one call without the coding tools. */
  readonly tools: boolean;
  /** Of the coding tools, it gets only those that read. */
  readonly readOnly: boolean;
  readonly maxTurns?: number;
  /** The node's own, else the graph's default. */
  readonly fidelity?: Fidelity;
  readonly threadId?: string;
  /** The graph's default thread, else the class of the enclosing subgraph. */
  readonly defaultThreadId?: string;
  readonly autoStatus: boolean;
  readonly preToolHook?: string;
  readonly postToolHook?: string;
}

/** What an LLM stage's work must pass before its success counts. What is unset here, the run's settings decide. */
export interface Verification {
  readonly command?: string;
  /** A model's command gets the run's sandbox and permissions. The author's has none, like a tool node's. */
  readonly commandAs: "author" | "model";
  readonly commandTimeoutMs: number;
  /** Paths or globs in the workspace, which must exist. */
  readonly files: readonly string[];
  /** What the stage's output must fit. */
  readonly schema?: JsonSchema;
  /** What judges go by. An `@file` is already read; variables are not yet expanded. */
  readonly criteria?: string;
  /** The judges in a vote, or whether there is one. */
  readonly votes?: number | boolean;
  readonly retries?: number;
  readonly escalationModel?: string;
  readonly onUnverified: "fail" | "ask";
}

/** What a human gate needs. */
export interface GateSettings {
  readonly mode: "choice" | "yes_no" | "confirmation" | "freeform";
  readonly defaultChoice?: string;
  /** The confidence at which it passes by itself, or `true` for the run's threshold. */
  readonly autoApproveConfidence?: number | true;
}

/** What a node that fans out needs. */
export interface ParallelSettings {
  /** The nearest node that every branch reaches, not counting edges that only a failure takes. */
  readonly join?: string;
  readonly joinPolicy: "wait_all" | "all_success" | "first_success";
  readonly maxParallel: number;
  readonly workspace: "shared" | "merge" | "pick";
}

/** What a node that supervises a child pipeline needs. */
export interface ManagerSettings {
  /** The child's key in `PipelineSource.children`. */
  readonly childFile?: string;
  readonly childWorkdir?: string;
  /** Values for the child's variables. They are expanded like prompts. */
  readonly childVariables: Readonly<Record<string, string>>;
  readonly autostart: boolean;
  readonly pollIntervalMs: number;
  readonly maxCycles: number;
  readonly stopCondition?: Condition;
  readonly actions: readonly ("observe" | "steer" | "wait")[];
  readonly steerCooldownMs: number;
}

/** A stage, with its attributes read into typed fields and the graph's defaults applied. */
export interface PipelineNode {
  readonly id: string;
  /** The handler's type, from `type` or else the shape. A diamond with a prompt is `codergen`. */
  readonly type: string;
  /** The id, if the node has no label. */
  readonly label: string;
  /** Empty if there is none. An `@file` is already read; variables are not yet expanded. */
  readonly prompt: string;
  /** A tool node's command, or empty. */
  readonly command: string;
  /** Its outgoing edges, in the file's order. */
  readonly edges: readonly PipelineEdge[];
  readonly goalGate: boolean;
  readonly maxRetries: number;
  readonly backoff: Backoff;
  readonly allowPartial: boolean;
  /** `retry_target` then `fallback_retry_target`, leaving out any that name no node. */
  readonly retryTargets: readonly string[];
  readonly continueOnFailure: boolean;
  readonly idempotent: boolean;
  readonly timeoutMs?: number;
  /** The node's own limit. The graph's is in `Pipeline.bounds`. */
  readonly maxVisits?: number;
  /** Globs for files that the stage may not change: the graph's, then the node's. One with `!` makes an exception. */
  readonly protect: readonly string[];
  /** A context key that also receives the stage's output. */
  readonly outputKey?: string;
  /** On Temporal, the task queue of the workers that run it. */
  readonly queue?: string;
  readonly llm: LlmSettings;
  /** Only on an LLM stage or a `verify` stage that names a check. */
  readonly verification?: Verification;
  readonly gate: GateSettings;
  readonly parallel: ParallelSettings;
  readonly manager: ManagerSettings;
  /** Every attribute as text, for custom handlers. */
  readonly attributes: Readonly<Record<string, string>>;
  readonly position: Position;
}

/** A checked graph, ready to run. */
export interface Pipeline {
  readonly name: string;
  /** The goal that was given, else the graph's, with variables expanded. */
  readonly goal: string;
  /** Each declared or given variable, with the value that this run uses. */
  readonly variables: Readonly<Record<string, string>>;
  /** The start node's id. */
  readonly start: string;
  readonly nodes: ReadonlyMap<string, PipelineNode>;
  readonly edges: readonly PipelineEdge[];
  /** The graph's `retry_target` then `fallback_retry_target`, leaving out any that name no node. */
  readonly retryTargets: readonly string[];
  readonly bounds: Bounds;
  /** Whether its LLM stages use and add to the project's memory, unless the run says otherwise. */
  readonly memory: boolean;
  /** The keys in `PipelineSource.files` of the files that its commands find in `$ATTRACTOR_SCRIPTS`. */
  readonly scripts: readonly string[];
  /** Every graph attribute as text. */
  readonly attributes: Readonly<Record<string, string>>;
}

/** Everything that a pipeline is made from, as it was read. A run's journal keeps this. */
export interface PipelineSource {
  /** Where it was read from, for diagnostics. */
  readonly path: string;
  readonly text: string;
  /** The text of each `@file` and script that could be read, by the name that the pipeline gives it. */
  readonly files: Readonly<Record<string, string>>;
  /** Each child pipeline that could be read, by the name that the pipeline gives it. */
  readonly children: Readonly<Record<string, PipelineSource>>;
  /** Why each of the others could not be read. */
  readonly unreadable?: Readonly<Record<string, string>>;
}

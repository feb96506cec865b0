import type { Spend } from "@attractor/agent";
import { asText, type Context, contextValue } from "../engine/context.js";
import type { StageOrder } from "../engine/protocol.js";
import { nodeOf } from "../engine/routes.js";
import { ArtifactStore } from "../folder/artifact-store.js";
import { StageFolder } from "../folder/stage-folder.js";
import { runIdVariables, statusFileVariables } from "../graph/dialects.js";
import { expandVariables } from "../graph/expand-variables.js";
import type { Pipeline, PipelineNode } from "../graph/pipeline.js";
import type { StageWork } from "../journal/records.js";
import type { Footprint } from "../journal/trails.js";
import type { RunScope } from "../run/run-scope.js";
import type { Stage, StageResult } from "./handler.js";

export type BuiltInHandler = (stage: ActiveStage) => StageResult | Promise<StageResult>;

/** A stage, with the reach into its run that the built-in handlers need. */
export class ActiveStage implements Stage {
  readonly run: RunScope;
  readonly order: StageOrder;
  readonly runId: string;
  readonly pipeline: Pipeline;
  readonly node: PipelineNode;
  readonly context: Context;
  readonly visit: number;
  readonly attempt: number;
  readonly workspace: string;
  readonly files: StageFolder;
  readonly folder: string;
  readonly artifacts: ArtifactStore;
  readonly signal: AbortSignal;
  /** What a handler that asked a model adds to the attempt's record. */
  usage: Pick<StageWork, "costUsd" | "model" | "sessionId"> = {};

  constructor(run: RunScope, order: StageOrder, workspace: string, signal: AbortSignal) {
    this.run = run;
    this.order = order;
    this.runId = run.id;
    this.pipeline = run.pipeline;
    this.node = nodeOf(run.pipeline, order.node);
    this.context = run.ledger.state.cursors.get(order.cursor)?.context ?? new Map();
    this.visit = order.visit;
    this.attempt = order.attempt;
    this.workspace = workspace;
    this.files = new StageFolder(run.settings.runDir, order);
    this.folder = this.files.path;
    this.artifacts = new ArtifactStore(run.settings.runDir);
    this.signal = signal;
  }

  /** What the stage's commands find in their environment, and its prompt may name. */
  get variables(): Record<string, string> {
    return {
      ...this.pipeline.variables,
      ...Object.fromEntries(statusFileVariables.map((name) => [name, this.files.statusFile])),
      ...Object.fromEntries(runIdVariables.map((name) => [name, this.runId])),
      goal: this.pipeline.goal,
      ATTRACTOR_NODE_ID: this.node.id,
      ATTRACTOR_STAGE_DIR: this.folder,
    };
  }

  /** The attempt whose outcome led here. */
  get previous(): Footprint | undefined {
    return this.run.ledger.trails.latest(this.order.arrival.origin, this.order.cursor);
  }

  // These three are fields, so that a handler may destructure its stage.

  readonly expand = (text: string): string => {
    const variables = new Map(Object.entries(this.variables));
    return expandVariables(text, (name) => {
      const [, scope, key = ""] = /^(context|response)\.(.+)$/.exec(name) ?? [];
      if (scope === "context") return this.#contextText(key);
      if (scope !== "response") return variables.get(name);
      return this.pipeline.nodes.has(key)
        ? (this.run.ledger.trails.latest(key, this.order.cursor)?.output ?? "")
        : undefined;
    });
  };

  readonly remember = async <T>(key: string, compute: () => T | Promise<T>): Promise<T> => {
    const known = this.recall<{ value: T }>(`remembered:${key}`);
    if (known) return known.value;
    const value = await compute();
    this.note(`remembered:${key}`, { value });
    return value;
  };

  readonly charge = (spend: Spend): void => {
    this.run.ledger.append({ type: "charge", serial: this.order.serial, spend }, { sync: true });
    this.run.budget.add(spend);
  };

  /** Journals a value for this attempt, in place of any earlier one with that key. */
  note(key: string, value: unknown, consumes?: number): void {
    this.run.ledger.append({ type: "memo", serial: this.order.serial, key, value }, { sync: true, consumes });
  }

  /** `T` is the caller's word for what it noted under this key. */
  recall<T>(key: string): T | undefined {
    return this.run.ledger.recall(this.order.serial, key) as T | undefined;
  }

  /** Notes which journal holds this attempt's work, for those who read along. */
  delegateTo(journalId: string): void {
    this.run.ledger.append({ type: "delegated", serial: this.order.serial, node: this.node.id, journalId });
  }

  warn(message: string): void {
    this.run.remark({ type: "warning", node: this.node.id, message });
  }

  /** A key that is not set is empty, unless it is a shorter key followed by text, as in `$context.name.md`. */
  #contextText(key: string): string | undefined {
    const value = contextValue(this.context, key);
    if (value !== undefined) return asText(value);
    const prefixes = Array.from(key.matchAll(/\./g), ({ index }) => key.slice(0, index));
    return prefixes.some((prefix) => this.context.has(prefix)) ? undefined : "";
  }
}

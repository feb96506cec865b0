import type { Spend } from "@attractor/agent";
import type { Context } from "../../engine/context.js";
import { failure, type Outcome } from "../../engine/outcome.js";
import type { Pause } from "../../engine/protocol.js";
import type { Pipeline, PipelineNode } from "../../language/graph/pipeline.js";
import type { RunEnd } from "../../record/records.js";
import type { ArtifactStore } from "../../workspace/run-folder/artifact-store.js";

/** One attempt at a node, as its handler sees it. */
export interface Stage {
  readonly runId: string;
  readonly pipeline: Pipeline;
  readonly node: PipelineNode;
  /** To change it, return `contextUpdates`. */
  readonly context: Context;
  readonly visit: number;
  readonly attempt: number;
  /** The folder to work in. In an isolated branch it is the branch's own copy. */
  readonly workspace: string;
  /** This attempt's place in the run folder. */
  readonly folder: string;
  readonly artifacts: ArtifactStore;
  /** Aborts when the run stops, the branch is cancelled, or the node's `timeout` passes. */
  readonly signal: AbortSignal;
  /** Fills in `$goal`, variables, `$context.key` and `$response.node`. */
  expand(text: string): string;
  /** Computes a JSON value once. If the attempt is cut short and resumed, the journaled value is returned. */
  remember<T>(key: string, compute: () => T | Promise<T>): Promise<T>;
  /** Counts what the handler spent on models against the run's bounds. */
  charge(spend: Spend): void;
}

/** An outcome, with any text that later stages should see; or a reason to stop until the run is resumed. */
export type StageResult =
  (Outcome & { readonly output?: string }) | { readonly status: "paused"; readonly pause: Pause };

/** The result of an attempt that did not pause. */
export type Finished = Exclude<StageResult, { status: "paused" }>;

export type Paused = Exclude<StageResult, Finished>;

/** Does the work of one type of node. Whatever it throws is the stage's failure. */
export type Handler = (stage: Stage) => StageResult | Promise<StageResult>;

/** Answers LLM stages in place of the built-in agent. A text is read for its verdict like a model's last reply. */
export type Backend = (stage: Stage, prompt: string) => string | StageResult | Promise<string | StageResult>;

/** What the end of a child run means for the stage that ran it. */
export function resultOfEnd({ status, reason = "", pauses = [] }: RunEnd): StageResult {
  const [pause] = pauses;
  if (pause) return { status: "paused", pause: { ...pause, reason } };
  return status === "success" ? { status } : failure(`its child pipeline ended as ${status}: ${reason}`);
}

/** Puts a stage's output into the context too, if its node has an `output_key`. */
export function withOutputKey({ outputKey }: PipelineNode, result: Finished): Finished {
  if (outputKey === undefined) return result;
  // A model's stray line break would become part of a path or a compared word. The first line keeps its indentation.
  const value = (result.output ?? "").trimEnd().replace(/^\s*\n/, "");
  return { ...result, contextUpdates: { [outputKey]: value, ...result.contextUpdates } };
}

import { asText, type Context, contextValue } from "../../engine/context.js";
import { itemText } from "../../engine/items.js";
import type { StageOrder } from "../../engine/protocol.js";
import { ownerOf } from "../../engine/queue.js";
import { nodeOf } from "../../language/graph/edges.js";
import { expandVariables } from "../../language/graph/expand-variables.js";
import type { Pipeline, PipelineNode } from "../../language/graph/pipeline.js";
import { runIdVariables, statusFileVariables } from "../../language/text/dialects.js";
import type { Ledger } from "../../record/ledger.js";
import type { PastAttempt, Trails } from "../../record/trails.js";
import type { ProtectLists } from "../../workspace/protect-entries.js";
import { scriptsFolder } from "../../workspace/run-folder/scripts.js";
import { attemptFolder, statusFileIn } from "../../workspace/run-folder/stage-folder.js";
import { itemEnvironment } from "./item-variables.js";

/** As much of a run as a stage reads. */
export interface ViewedRun {
  readonly id: string;
  readonly pipeline: Pipeline;
  readonly ledger: Ledger;
  readonly settings: { readonly runDir: string };
}

/** All that an attempt's prompt is made from. It does no I/O, so tests and replays build the prompts that runs do. */
export class StageView {
  readonly order: StageOrder;
  readonly runId: string;
  readonly pipeline: Pipeline;
  readonly node: PipelineNode;
  readonly context: Context;
  readonly visits: ReadonlyMap<string, number>;
  readonly trails: Trails;
  readonly visit: number;
  readonly attempt: number;
  /** Its own `protect` with the graph's, and that of each parallel node that it is inside. */
  readonly protect: ProtectLists;
  readonly #runDir: string;

  constructor({ id, pipeline, ledger, settings }: ViewedRun, order: StageOrder) {
    this.order = order;
    this.runId = id;
    this.pipeline = pipeline;
    this.node = nodeOf(pipeline, order.node);
    const cursor = ledger.state.cursors.get(order.cursor);
    this.context = cursor?.context ?? new Map();
    this.visits = cursor?.visits ?? new Map();
    const binding = [this.node, ...(cursor?.forks ?? []).map((id) => nodeOf(pipeline, id))];
    this.protect = binding.map(({ protect }) => protect).filter((list) => list.length > 0);
    this.trails = ledger.trails;
    this.visit = order.visit;
    this.attempt = order.attempt;
    this.#runDir = settings.runDir;
  }

  get folder(): string {
    return attemptFolder(this.#runDir, this.order);
  }

  /** What the stage's commands find in their environment, and its prompt may name. */
  get variables(): Record<string, string> {
    return {
      ...this.pipeline.variables,
      ...itemEnvironment(this.context),
      ...Object.fromEntries(statusFileVariables.map((name) => [name, statusFileIn(this.folder)])),
      ...Object.fromEntries(runIdVariables.map((name) => [name, this.runId])),
      goal: this.pipeline.goal,
      ATTRACTOR_NODE_ID: this.node.id,
      ATTRACTOR_STAGE_DIR: this.folder,
      ATTRACTOR_SCRIPTS: scriptsFolder(this.#runDir),
    };
  }

  /** What the node asks of a model or a person, with its variables filled in. */
  get task(): string {
    return this.expand(this.node.prompt || this.node.label);
  }

  /** Whether no other stage works in its workspace meanwhile. */
  get isAlone(): boolean {
    const { joins, isolation, cursor } = this.order;
    return joins.length === 0 || ownerOf(isolation.at(-1) ?? "") === cursor;
  }

  /** The attempt whose outcome led here. */
  get previous(): PastAttempt | undefined {
    return this.trails.latest(this.order.arrival.origin, this.order.cursor);
  }

  /** A field, so that a handler may destructure its stage. */
  readonly expand = (text: string): string => {
    const variables = new Map(Object.entries(this.variables));
    return expandVariables(text, (name) => {
      const [, scope, key = ""] = /^(context|response)\.(.+)$/.exec(name) ?? [];
      if (scope === "context") return this.#contextText(key);
      if (scope !== "response") return itemText(this.context, name) ?? variables.get(name);
      return this.pipeline.nodes.has(key) ? (this.trails.latest(key, this.order.cursor)?.output ?? "") : undefined;
    });
  };

  /** The files that its work must leave. The pipeline's variables are filled in already, and items only now. */
  get requiredFiles(): string[] {
    const { files = [] } = this.node.verification ?? {};
    return files.map((file) => expandVariables(file, (name) => itemText(this.context, name)));
  }

  /** A key that is not set is empty, unless it is a shorter key followed by text, as in `$context.name.md`. */
  #contextText(key: string): string | undefined {
    const value = contextValue(this.context, key);
    if (value !== undefined) return asText(value);
    const prefixes = Array.from(key.matchAll(/\./g), ({ index }) => key.slice(0, index));
    return prefixes.some((prefix) => this.context.has(prefix)) ? undefined : "";
  }
}

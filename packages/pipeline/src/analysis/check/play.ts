import { asText, type Context, contextValue } from "../../engine/context.js";
import { isFailure, type Outcome } from "../../engine/outcome.js";
import type { EngineEvent, Notice, StageOrder } from "../../engine/protocol.js";
import { nodeOf, testsFor } from "../../engine/routes.js";
import { type Cursor, MAIN, type RunState } from "../../engine/state.js";
import { runningOrder, step } from "../../engine/step.js";
import { evaluateCondition } from "../../language/conditions/evaluate-condition.js";
import type { Pipeline } from "../../language/graph/pipeline.js";
import { EXIT_CODE, type Possibility } from "../outcomes/possible-outcomes.js";
import type { Act, Move } from "./move.js";

type EdgeTaken = Extract<Notice, { type: "edge_taken" }>;

/** Limits only pause a run, so they are lifted. This one still ends a loop that has no stage in it. */
export const LIFTED_LIMIT = 10_000;
const DELIBERATE_RULES = new Set(["answer", "else", "retry_target", "failed_branch", "label"]);

/** What conditions would see had a stage simply succeeded, and said nothing. */
const PLAIN_SUCCESS = new Map([
  ["outcome", "success"],
  ["preferred_label", ""],
  ["failure_class", ""],
  [EXIT_CODE, "0"],
]);

/** Stands in for the engine's list of unsatisfied gates. It notes each change and stays empty, so exits stay open. */
class GateLog extends Map<string, Outcome> {
  readonly changes: [string, boolean][] = [];

  override set(gate: string): this {
    this.changes.push([gate, false]);
    return this;
  }

  override delete(gate: string): boolean {
    this.changes.push([gate, true]);
    return false;
  }
}

/** A move in the making: it feeds the engine, and takes notes. */
export class Play {
  readonly pipeline: Pipeline;
  readonly state: RunState;
  readonly acts: Act[] = [];
  readonly #gates = new GateLog();
  readonly #path: string[] = [];
  readonly #edges: number[] = [];
  #turnedBack: Move["turnedBack"];
  #reachedExit = false;

  constructor(pipeline: Pipeline, state: RunState) {
    this.pipeline = pipeline;
    this.state = { ...state, unsatisfiedGates: this.#gates };
  }

  /** The move so far. It has an ending if nothing is running. */
  get move(): Move {
    const status = this.state.ending?.status ?? "paused";
    return {
      acts: this.acts,
      path: this.#path,
      edges: this.#edges,
      gates: this.#gates.changes.filter(([id]) => nodeOf(this.pipeline, id).goalGate),
      turnedBack: this.#turnedBack,
      ending: this.state.running.size === 0 ? { status, atExit: this.#reachedExit } : undefined,
    };
  }

  start(): void {
    this.#feed({ type: "started", maxVisits: LIFTED_LIMIT });
  }

  /** Ends an attempt. With `everyAttempt`, any retries end in the same way. */
  finish(order: StageOrder, possibility: Possibility, everyAttempt: boolean): void {
    const cursor = this.#cursor(order.cursor);
    const node = nodeOf(this.pipeline, order.node);
    const { context, forks, restarts } = cursor;
    const lane = laneOf(this.state, cursor);
    const end = (serial: number): readonly Notice[] =>
      this.#feed({ type: "stage_finished", serial, outcome: possibility.outcome, random: 0 });

    let notices = end(order.serial);
    const retry =
      notices.some(({ type }) => type === "stage_retrying") && runningOrder(this.state, this.state.lastSerial);
    if (retry && everyAttempt) {
      cursor.phase = { type: "stage", order: { ...retry, attempt: node.maxRetries + 1 } };
      notices = end(retry.serial);
    }
    if (node.type === "exit") {
      this.#path.push(node.id);
      this.#reachedExit = true;
    }

    const ended = notices.find((notice) => notice.type === "stage_completed" || notice.type === "stage_failed");
    const status = ended && (ended.type === "stage_completed" || !ended.willRetry) ? ended.status : undefined;
    const route = notices.find((notice) => notice.type === "edge_taken");
    const blameless = status && (!isFailure(status) || (node.type === "parallel" && !order.gather));
    this.acts.push({
      ...possibility,
      ...{ node: node.id, lane, forks, restarts, status, visit: order.visit },
      given: order.given?.status === possibility.outcome.status,
      attempts: retry && everyAttempt ? node.maxRetries + 1 : 1,
      to: route?.to,
      edge: route?.edge,
      deliberate: route !== undefined && status !== "success" && this.#isDeliberate(route, context),
      stuck: blameless && !route && node.type !== "exit" ? this.#reasonIn(notices) : undefined,
    });
  }

  /** Has the engine come to the exit once more, this time with a gate unsatisfied. */
  turnBack(exit: StageOrder, gate: string): void {
    this.#cursor(MAIN).phase = { type: "arriving", arrival: exit.arrival };
    this.state.running.clear();
    Object.assign(this.state, { unsatisfiedGates: new Map([[gate, { status: "fail" }]]) });
    const notices = this.#feed({ type: "resumed", maxVisits: LIFTED_LIMIT });
    Object.assign(this.state, { unsatisfiedGates: this.#gates });
    this.#turnedBack = { exit: exit.node, gate, to: notices.find((notice) => notice.type === "edge_taken")?.to };
    this.#reachedExit = this.state.ending !== undefined;
  }

  #feed(event: EngineEvent): readonly Notice[] {
    const { notices } = step(this.pipeline, this.state, event);
    for (const notice of notices) {
      if ("edge" in notice && notice.edge !== undefined) this.#edges.push(notice.edge);
      // An exit joins the path only once it is known that no gate shuts it.
      const entered = notice.type === "stage_started" && notice.attempt === 1;
      if (entered && nodeOf(this.pipeline, notice.node).type !== "exit") this.#path.push(notice.node);
    }
    return notices;
  }

  #isDeliberate({ rule, edge }: EdgeTaken, context: Context): boolean {
    const condition = this.pipeline.edges[edge ?? -1]?.condition;
    if (!condition || DELIBERATE_RULES.has(rule)) return DELIBERATE_RULES.has(rule);
    if (testsFor(condition, asText(context.get("outcome")))) return true;
    const unprompted = (key: string): string => (key === "tool.output" ? "" : asText(contextValue(context, key)));
    return rule !== "as_success" && !evaluateCondition(condition, (key) => PLAIN_SUCCESS.get(key) ?? unprompted(key));
  }

  #reasonIn(notices: readonly Notice[]): string | undefined {
    const { ending } = this.state;
    return ending?.status === "fail"
      ? ending.reason
      : notices.find((notice) => notice.type === "branch_completed")?.reason;
  }

  #cursor(id: string): Cursor {
    const cursor = this.state.cursors.get(id);
    if (!cursor) throw new Error(`The run has no cursor "${id}".`);
    return cursor;
  }
}

/** Names a cursor by the edges that began it and the branches around it, which unlike its id is the same in every run. */
export function laneOf(state: RunState, cursor: Cursor | undefined): string {
  const parent = cursor?.branch && state.cursors.get(cursor.branch.parent);
  if (!cursor?.branch || parent?.phase.type !== "forked") return "";
  return `${laneOf(state, parent)}/${parent.phase.fork.edges[cursor.branch.index]?.index}`;
}

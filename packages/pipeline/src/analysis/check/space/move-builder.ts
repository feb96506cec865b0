import { asText, type Context, contextValue } from "../../../engine/context.js";
import { isFailure } from "../../../engine/outcome.js";
import type { RunPreview } from "../../../engine/preview.js";
import type { Notice, StageOrder } from "../../../engine/protocol.js";
import { testsFor } from "../../../engine/routes.js";
import { evaluateCondition } from "../../../language/conditions/evaluate-condition.js";
import { nodeOf } from "../../../language/graph/edges.js";
import { withItemValues } from "../../outcomes/made-up-lists.js";
import { EXIT_CODE, type Possibility } from "../../outcomes/possible-outcomes.js";
import type { Move, StageEnd } from "./move.js";

type EdgeTaken = Extract<Notice, { type: "edge_taken" }>;

const DELIBERATE_RULES = new Set(["answer", "else", "retry_target", "failed_branch", "label"]);

/** What conditions would see had a stage simply succeeded, and said nothing. */
const PLAIN_SUCCESS = new Map([
  ["outcome", "success"],
  ["preferred_label", ""],
  ["failure_class", ""],
  [EXIT_CODE, "0"],
]);

/** A move in the making: it feeds the engine, and takes notes. */
export class MoveBuilder {
  readonly run: RunPreview;
  readonly stages: StageEnd[] = [];
  readonly #path: string[] = [];
  readonly #edges: number[] = [];
  #turnedBack: Move["turnedBack"];
  #reachedExit = false;

  constructor(run: RunPreview) {
    this.run = run;
  }

  /** The move so far. It has an ending if nothing is running. */
  get move(): Move {
    const status = this.run.ending?.status ?? "paused";
    return {
      stages: this.stages,
      path: this.#path,
      edges: this.#edges,
      gates: this.run.gateChanges,
      turnedBack: this.#turnedBack,
      ending: this.run.running.length === 0 ? { status, atExit: this.#reachedExit } : undefined,
    };
  }

  start(): void {
    this.#note(this.run.start());
  }

  /** Ends an attempt. With `everyAttempt`, any retries end in the same way. */
  finish(order: StageOrder, possibility: Possibility, everyAttempt: boolean): void {
    const node = nodeOf(this.run.pipeline, order.node);
    const { context = new Map(), forks = [], restarts = 0 } = this.run.cursor(order.cursor) ?? {};
    const lane = this.run.laneOf(order.cursor);

    const outcome = withItemValues(possibility.outcome, context);

    let notices = this.#note(this.run.finish(order, outcome));
    const usesAllAttempts = everyAttempt && notices.some(({ type }) => type === "stage_retrying");
    if (usesAllAttempts) notices = this.#note(this.run.finishRetries(outcome));
    if (node.type === "exit") {
      this.#path.push(node.id);
      this.#reachedExit = true;
    }

    const ended = notices.find((notice) => notice.type === "stage_completed" || notice.type === "stage_failed");
    const status = ended && (ended.type === "stage_completed" || !ended.willRetry) ? ended.status : undefined;
    const [route, next] = notices.filter((notice) => notice.type === "edge_taken");
    const lacksBranch = node.type === "parallel" && !order.gather && node.parallel.forEach === undefined;
    const blameless = status && (!isFailure(status) || lacksBranch);
    this.stages.push({
      ...possibility,
      outcome,
      node: node.id,
      lane,
      item: order.item,
      items: notices.find((notice) => notice.type === "parallel_started")?.items?.length,
      forks,
      restarts,
      status,
      visit: order.visit,
      given: order.given?.status === possibility.outcome.status,
      attempts: usesAllAttempts ? node.maxRetries + 1 : 1,
      to: route?.to,
      edge: route?.edge,
      sentBackTo: next?.rule === "goal_gate" ? next.to : undefined,
      deliberate: route !== undefined && status !== "success" && this.#isDeliberate(route, context),
      stuck: blameless && !route && node.type !== "exit" ? this.#reasonIn(notices) : undefined,
    });
  }

  /** Has the engine come to the exit once more, this time with a gate unsatisfied. */
  turnBack(exit: StageOrder, gate: string): void {
    const notices = this.#note(this.run.refuseExit(exit, gate));
    this.#turnedBack = { exit: exit.node, gate, to: notices.find((notice) => notice.type === "edge_taken")?.to };
    this.#reachedExit = this.run.ending !== undefined;
  }

  #note(notices: readonly Notice[]): readonly Notice[] {
    for (const notice of notices) {
      if ("edge" in notice && notice.edge !== undefined) this.#edges.push(notice.edge);
      // An exit joins the path only once it is known that no gate shuts it.
      const entered = notice.type === "stage_started" && notice.attempt === 1;
      if (entered && nodeOf(this.run.pipeline, notice.node).type !== "exit") this.#path.push(notice.node);
    }
    return notices;
  }

  #isDeliberate({ rule, edge }: EdgeTaken, context: Context): boolean {
    const condition = this.run.pipeline.edges[edge ?? -1]?.condition;
    if (!condition || DELIBERATE_RULES.has(rule)) return DELIBERATE_RULES.has(rule);
    if (testsFor(condition, asText(context.get("outcome")))) return true;
    const unprompted = (key: string): string => (key === "tool.output" ? "" : asText(contextValue(context, key)));
    return rule !== "as_success" && !evaluateCondition(condition, (key) => PLAIN_SUCCESS.get(key) ?? unprompted(key));
  }

  #reasonIn(notices: readonly Notice[]): string | undefined {
    const { ending } = this.run;
    return ending?.status === "fail"
      ? ending.reason
      : notices.find((notice) => notice.type === "branch_completed")?.reason;
  }
}

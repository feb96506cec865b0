import { applyUpdates, type Context } from "../../engine/context.js";
import type { Outcome } from "../../engine/outcome.js";
import type { Notice, Pause, StageOrder, StageRef } from "../../engine/protocol.js";
import { increment, MAIN } from "../../engine/state.js";
import type { Pipeline } from "../../language/graph/pipeline.js";
import { own } from "../../language/text/own.js";
import { type StageResult, withOutputKey } from "../../stages/context/handler.js";
import type { StageView } from "../../stages/context/stage-view.js";
import { resultOfReply } from "../../stages/human-gate.js";
import { assumedApproval } from "../../stages/verification/auto-approval.js";
import { OfflineRun } from "../replay/offline-run.js";
import { splitVisit } from "./name-problems.js";
import { listOf, type Scenario, visitsOf } from "./scenario.js";
import { PAUSED, scriptedResult } from "./scripted-result.js";

/** One attempt in a scenario's run. */
export interface ScriptedRunAttempt {
  readonly order: StageOrder;
  /** Counted over the whole run, where the engine counts by branch. */
  readonly visit: number;
  readonly prompt?: string;
  /** What routing saw. */
  readonly seen?: { readonly outcome: Outcome; readonly context: Context };
}

export interface ScriptedRun {
  readonly offline: OfflineRun;
  readonly attempts: readonly ScriptedRunAttempt[];
}

/** More than this means a loop that only a very high `max_visits` would end. */
export const MOST_ATTEMPTS = 100_000;

/** Runs a pipeline as a scenario scripts it. */
export function runScripted(pipeline: Pipeline, scenario: Scenario): ScriptedRun {
  const offline = new OfflineRun(pipeline);
  const numbers = new VisitNumbers();
  const attempts: ScriptedRunAttempt[] = [];
  const turns = (scenario.finish_order ?? []).map((entry) => splitVisit(pipeline, entry));
  const answersUsed = new Map<string, number>();

  function nextOrder(): StageOrder | undefined {
    const { running } = offline;
    const landing = running.find((order) => order.landing);
    if (landing) return landing;
    const [turn] = turns;
    const due = running.find(
      (order) =>
        order.cursor !== MAIN && order.node === turn?.id && (turn.visit ?? numbers.of(order)) === numbers.of(order),
    );
    if (due) turns.shift();
    return due ?? running[0];
  }

  function answer(stage: StageView): StageResult {
    const { node } = stage;
    const used = answersUsed.get(node.id) ?? 0;
    const given = listOf(own(scenario.answers ?? {}, node.id))[used] ?? assumedApproval(stage);
    answersUsed.set(node.id, used + 1);
    if (given === undefined)
      return paused(
        "question",
        `${node.id} waits for an answer, and the scenario has ${used > 0 ? "no more" : "none"}`,
      );
    return withOutputKey(node, resultOfReply(node, typeof given === "object" ? undefined : String(given)));
  }

  function act(stage: StageView): StageResult {
    const script = nthOrLast(
      nthOrLast(visitsOf(own(scenario.stages ?? {}, stage.node.id)), numbers.of(stage.order)) ?? [],
      stage.attempt,
    );
    if (script?.outcome === PAUSED)
      return paused("provider", script.reason ?? `the scenario leaves ${stage.node.id} unfinished`);
    return script || !stage.order.given || stage.order.gather ? scriptedResult(stage, script ?? {}) : stage.order.given;
  }

  numbers.count(offline.feed({ type: "started", maxVisits: scenario.max_visits }));
  for (let order = nextOrder(); order && attempts.length < MOST_ATTEMPTS; order = nextOrder()) {
    if (order.landing) {
      numbers.count(offline.finish(order, { status: "success" }));
      continue;
    }
    const stage = offline.view(order);
    const result = stage.node.type === "wait.human" ? answer(stage) : act(stage);
    const attempt = { order, visit: numbers.of(order), prompt: offline.promptOf(order) };
    if (result.status === "paused") {
      attempts.push(attempt);
      offline.feed({ type: "stage_paused", serial: order.serial, pause: result.pause });
      continue;
    }
    const context = new Map(stage.context);
    applyUpdates(context, result.contextUpdates);
    attempts.push({ ...attempt, seen: { outcome: result, context } });
    numbers.count(offline.finish(order, result));
  }
  return { offline, attempts };
}

function paused(cause: Pause["cause"], reason: string): StageResult {
  return { status: "paused", pause: { cause, reason } };
}

function nthOrLast<T>(items: readonly T[], position: number): T | undefined {
  return items[position - 1] ?? items.at(-1);
}

/** Numbers each node's visits over a whole run, in the order that they begin. The engine starts afresh in each branch. */
export class VisitNumbers {
  readonly #totals = new Map<string, number>();
  readonly #numbers = new Map<string, number>();

  count(notices: readonly Notice[]): void {
    for (const notice of notices) {
      if (notice.type !== "stage_started" || notice.attempt > 1 || notice.resumed || notice.landing) continue;
      this.#numbers.set(keyOf(notice), increment(this.#totals, notice.node));
    }
  }

  of(stage: StageRef): number {
    return this.#numbers.get(keyOf(stage)) ?? stage.visit;
  }
}

function keyOf({ cursor, visit, node }: StageRef): string {
  return `${cursor} ${visit} ${node}`;
}

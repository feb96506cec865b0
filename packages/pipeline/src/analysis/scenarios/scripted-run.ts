import { isBrake } from "../../engine/brakes.js";
import { applyUpdates, type Context } from "../../engine/context.js";
import type { Outcome } from "../../engine/outcome.js";
import type { Landing, Notice, Pause, StageOrder, StageRef } from "../../engine/protocol.js";
import { increment, MAIN } from "../../engine/state.js";
import { nodeOf } from "../../language/graph/edges.js";
import type { Pipeline } from "../../language/graph/pipeline.js";
import { own } from "../../language/text/own.js";
import { type StageResult, withOutputKey } from "../../stages/context/handler.js";
import type { StageView } from "../../stages/context/stage-view.js";
import { resultOfReply } from "../../stages/human-gate.js";
import { assumedApproval } from "../../stages/verification/auto-approval.js";
import { OfflineRun } from "../replay/offline-run.js";
import { splitVisit } from "./name-problems.js";
import { listOf, type Scenario, type Script, visitsOf } from "./scenario.js";
import { PAUSED, scriptedLanding, scriptedResult } from "./scripted-result.js";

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
  /** How many of the scenario's resumes were used, and the names of the branches that tried to land. */
  readonly resumes: number;
  readonly landed: ReadonlySet<string>;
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
  const landings = new Map<string, number>();
  let resumes = 0;

  function scriptFor<Part extends keyof Script>({ item }: StageOrder, part: Part, node: string): Script[Part] {
    const ofItem = item === undefined ? undefined : own(scenario.items ?? {}, item)?.[part];
    return ofItem && Object.hasOwn(ofItem, node) ? ofItem : scenario[part];
  }

  function resumeIfHeld(): void {
    const { ending } = offline;
    if (ending?.status !== "paused" || !ending.pauses.some(isBrake) || resumes >= (scenario.resumes ?? 0)) return;
    resumes++;
    numbers.count(offline.feed({ type: "resumed", maxVisits: scenario.max_visits }));
    resumeIfHeld();
  }

  function land(order: StageOrder, landing: Landing): Outcome {
    const name = landingName(pipeline, order);
    const isFirstStep = landing.step === "check" || nodeOf(pipeline, order.node).parallel.landCommand === undefined;
    const tries = isFirstStep ? increment(landings, name) : (landings.get(name) ?? 1);
    return scriptedLanding(landing, nthOrLast(listOf(own(scenario.landings ?? {}, name)), tries) ?? "success");
  }

  function nextOrder(): StageOrder | undefined {
    resumeIfHeld();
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
    const { node, order } = stage;
    const used = increment(answersUsed, JSON.stringify([order.item, node.id])) - 1;
    const given = listOf(own(scriptFor(order, "answers", node.id) ?? {}, node.id))[used] ?? assumedApproval(stage);
    if (given === undefined)
      return paused(
        "question",
        `${node.id} waits for an answer, and the scenario has ${used > 0 ? "no more" : "none"}`,
      );
    return withOutputKey(node, resultOfReply(node, typeof given === "object" ? undefined : String(given)));
  }

  function act(stage: StageView): StageResult {
    const { node, order } = stage;
    const visits = visitsOf(own(scriptFor(order, "stages", node.id) ?? {}, node.id));
    const script = nthOrLast(nthOrLast(visits, numbers.inScript(order)) ?? [], stage.attempt);
    if (script?.outcome === PAUSED && (script.list === undefined || order.gather))
      return paused("provider", script.reason ?? `the scenario leaves ${stage.node.id} unfinished`);
    return script || !stage.order.given || stage.order.gather ? scriptedResult(stage, script ?? {}) : stage.order.given;
  }

  numbers.count(offline.feed({ type: "started", maxVisits: scenario.max_visits }));
  for (let order = nextOrder(); order && attempts.length < MOST_ATTEMPTS; order = nextOrder()) {
    if (order.landing) {
      numbers.count(offline.finish(order, land(order, order.landing)));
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
  return { offline, attempts, resumes, landed: new Set(landings.keys()) };
}

/** What a scenario calls the branch that this order lands. */
export function landingName(pipeline: Pipeline, { node, item, landing }: StageOrder): string {
  return (nodeOf(pipeline, node).parallel.forEach === undefined ? landing?.id : item) ?? "";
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
  readonly #numbers = new Map<string, { inRun: number; inScript: number }>();
  /** By cursor, as in `StageOrder.item`. */
  readonly #items = new Map<string, string>();

  count(notices: readonly Notice[]): void {
    for (const notice of notices) {
      if (notice.type === "branch_started") {
        const labels = [this.#items.get(notice.parent), notice.item].filter((label) => label !== undefined);
        if (labels.length > 0) this.#items.set(notice.cursor, labels.join(" / "));
      }
      if (notice.type !== "stage_started" || notice.attempt > 1 || notice.resumed || notice.landing) continue;
      const inRun = increment(this.#totals, JSON.stringify([notice.node]));
      const inScript = increment(this.#totals, JSON.stringify([notice.node, this.#items.get(notice.cursor)]));
      this.#numbers.set(keyOf(notice), { inRun, inScript });
    }
  }

  of(stage: StageRef): number {
    return this.#numbers.get(keyOf(stage))?.inRun ?? stage.visit;
  }

  /** Among the visits of its own item, or else among those outside any item. */
  inScript(stage: StageRef): number {
    return this.#numbers.get(keyOf(stage))?.inScript ?? stage.visit;
  }
}

function keyOf({ cursor, visit, node }: StageRef): string {
  return `${cursor} ${visit} ${node}`;
}

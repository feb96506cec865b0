import { tailOf } from "@attractor/agent/internal";
import { asText, contextValue } from "../../engine/context.js";
import { readList } from "../../engine/items.js";
import { isFailure, isStageStatus, type Outcome } from "../../engine/outcome.js";
import type { StageOrder } from "../../engine/protocol.js";
import { valuesTested } from "../../engine/routes.js";
import { MAIN } from "../../engine/state.js";
import { runningOrder } from "../../engine/step.js";
import { routesOf } from "../../language/graph/edges.js";
import { FAILED_KEY, isListKey } from "../../language/graph/for-each.js";
import type { Pipeline } from "../../language/graph/pipeline.js";
import type { StageView } from "../../stages/context/stage-view.js";
import { COMMAND_FAILED } from "../../stages/landing.js";
import { KeyFlow, ownersOf } from "../outcomes/key-flow.js";
import { OfflineRun, type StepRecord } from "../replay/offline-run.js";
import { SIMULATED_MARK } from "../simulation/simulator.js";
import type { Scenario, Script, ScriptedAnswer, ScriptedAttempt, ScriptedLanding } from "./scenario.js";
import { PAUSED, scriptedResult } from "./scripted-result.js";
import { landingName, VisitNumbers } from "./scripted-run.js";

const KEPT_OUTPUT_LENGTH = 1000;

/** What the stages and people of one item did, or those outside any. */
interface Notes {
  readonly attempts: Map<string, ScriptedAttempt[][]>;
  readonly answers: Map<string, ScriptedAnswer[]>;
}

/** The script that makes stages and people do what they did in these steps of a run. */
export function transcribe(pipeline: Pipeline, steps: readonly StepRecord[]): Scenario {
  const offline = new OfflineRun(pipeline);
  const keys = new KeyFlow(pipeline);
  const numbers = new VisitNumbers();
  const notes = new Map<string | undefined, Notes>();
  const landings = new Map<string, ScriptedLanding[]>();
  const finishOrder: string[] = [];

  function notesOf(item: string | undefined): Notes {
    const own = notes.get(item) ?? { attempts: new Map(), answers: new Map() };
    notes.set(item, own);
    return own;
  }

  function script(order: StageOrder, attempt: ScriptedAttempt): void {
    const { attempts } = notesOf(order.item);
    const visits = attempts.get(order.node) ?? [];
    const index = numbers.inScript(order) - 1;
    visits[index] ??= [];
    visits[index][order.attempt - 1] = { list: visits[index][order.attempt - 1]?.list, ...attempt };
    attempts.set(order.node, visits);
  }

  function noteLanding(order: StageOrder, outcome: Outcome): void {
    if (order.landing?.step === "check" && !isFailure(outcome.status)) return;
    const name = landingName(pipeline, order);
    landings.set(name, [...(landings.get(name) ?? []), landingOf(outcome)]);
  }

  function noteStage(order: StageOrder, outcome: Outcome, output: string | undefined): void {
    const stage = offline.view(order);
    const { id, type, parallel } = stage.node;
    const { answers } = notesOf(order.item);
    if (type === "wait.human") answers.set(id, [...(answers.get(id) ?? []), answerOf(outcome, output)]);
    else if (isScripted(stage)) script(order, attemptOf(stage, outcome, output, keys));
    else if (parallel.forEach !== undefined && parallel.forEach !== FAILED_KEY) {
      const read = readList(stage.context, parallel.forEach);
      script(order, { list: outcome.list ?? ("values" in read ? read.values : undefined) });
    }
    const hasTwin = offline.running.some((other) => other.node === id && other !== order);
    if (order.cursor !== MAIN) finishOrder.push(hasTwin ? `${id}@${numbers.of(order)}` : id);
  }

  for (const { event, work } of steps) {
    const order = event.type === "stage_finished" ? runningOrder(offline.ledger.state, event.serial) : undefined;
    if (order && event.type === "stage_finished") {
      if (order.landing) noteLanding(order, event.outcome);
      else noteStage(order, event.outcome, work?.output);
    }
    numbers.count(offline.feed(event, work));
    // A stage stays unfinished unless a later step says how it ended.
    for (const started of offline.running) {
      const stage = offline.view(started);
      if (isScripted(stage) && stage.node.type !== "wait.human") script(started, { outcome: PAUSED });
    }
  }

  const items = [...notes].flatMap(([label, own]) => {
    const written = scriptOf(own);
    const isPlain = Object.keys({ ...written.stages, ...written.answers }).length === 0;
    return label === undefined || isPlain ? [] : [[label, written] as const];
  });
  const troubled = [...landings].filter(([, tries]) => tries.some((ending) => ending !== "success"));
  return {
    ...scriptOf(notesOf(undefined)),
    items: items.length > 0 ? Object.fromEntries(items) : undefined,
    landings:
      troubled.length > 0
        ? Object.fromEntries(troubled.map(([name, tries]) => [name, single(withoutRepeats(tries))]))
        : undefined,
    finish_order: finishOrder,
  };
}

function scriptOf({ attempts, answers }: Notes): Script {
  const stages = [...attempts]
    .map(([id, visits]) => [id, shortestVisits(visits)] as const)
    .filter(([, short]) => short !== "success");
  return {
    stages: Object.fromEntries(stages),
    answers: Object.fromEntries([...answers].map(([id, given]) => [id, single(given)])),
  };
}

function landingOf({ status, failureReason }: Outcome): ScriptedLanding {
  if (status !== "retry") return status === "fail" ? "fail" : "success";
  return failureReason?.startsWith(COMMAND_FAILED) ? "command_fails" : "conflict";
}

function isScripted({ node, order }: StageView): boolean {
  return node.type === "parallel" ? order.gather !== undefined : node.type !== "conditional" && node.type !== "exit";
}

function answerOf({ status, choice }: Outcome, output: string | undefined): ScriptedAnswer {
  // A simulated gate has a choice, and a stand-in for its output.
  const typed = output?.startsWith(SIMULATED_MARK) ? undefined : output;
  return typed ?? (choice?.label || choice?.to) ?? (isFailure(status) ? { timeout: true } : "");
}

/** Says only what the stage's handler would not add by itself. */
function attemptOf(
  stage: StageView,
  outcome: Outcome,
  wholeOutput: string | undefined,
  keys: KeyFlow,
): ScriptedAttempt {
  const { node, order, pipeline } = stage;
  const { status, preferredLabel: label, contextUpdates = {} } = outcome;
  const words = routesOf(pipeline, node).flatMap((edge) => valuesTested(edge, "outcome"));
  const isWord = label !== undefined && status === "success" && words.includes(label) && !isStageStatus(label);
  const exitCode = node.type === "tool" ? contextUpdates["tool.exit_code"] : undefined;
  const output = wholeOutput ?? (node.type === "tool" ? asText(contextUpdates["tool.output"]) : "");
  const own: ScriptedAttempt = {
    outcome: isWord ? label : status,
    label: isWord ? undefined : label,
    next: outcome.suggestedNextIds?.filter((id) => pipeline.nodes.has(id)),
    reason: outcome.failureReason,
    notes: outcome.notes,
    verdict: node.type === "codergen" && status === "fail" && !outcome.verdict ? false : undefined,
    exit_code:
      typeof exitCode === "number" && exitCode !== Number(status === "fail") && (status === "fail" || exitCode === 0)
        ? exitCode
        : undefined,
    output: tailOf(output, KEPT_OUTPUT_LENGTH) || undefined,
    stderr: (node.type === "tool" && tailOf(asText(contextUpdates["tool.stderr"]), KEPT_OUTPUT_LENGTH)) || undefined,
  };
  const settled = order.given?.status === status && order.given.failureReason === outcome.failureReason;
  const attempt = { ...(!settled && own), next: own.next?.length ? own.next : undefined };

  const implied = new Map([...stage.context, ...Object.entries(scriptedResult(stage, attempt).contextUpdates ?? {})]);
  // A list is written at its `for_each`.
  const isList = (key: string): boolean =>
    isListKey(pipeline, key) && "values" in readList(new Map(Object.entries(contextUpdates)), key);
  const matters = (key: string): boolean => !(ownersOf(key) || isList(key)) || keys.readersAfter(node).has(key);
  const context = Object.entries(contextUpdates).filter(
    ([key, value]) => matters(key) && asText(value) !== asText(contextValue(implied, key)),
  );
  return { ...attempt, context: context.length > 0 ? Object.fromEntries(context) : undefined };
}

/** The shortest way to write a stage's visits. */
function shortestVisits(visits: readonly (readonly ScriptedAttempt[])[]): NonNullable<Scenario["stages"]>[string] {
  const short = withoutRepeats(
    Array.from(visits, (attempts = [{}]) => single(withoutRepeats(attempts.map(shorthand)))),
  );
  const [only] = short;
  return short.length === 1 && only !== undefined && !Array.isArray(only) ? only : short;
}

function shorthand({ outcome, ...rest }: ScriptedAttempt): string | ScriptedAttempt {
  if (Object.values(rest).every((value) => value === undefined)) return outcome ?? "success";
  return { outcome: outcome === "success" ? undefined : outcome, ...rest };
}

/** The last item repeats by itself. */
function withoutRepeats<T>(items: readonly T[]): T[] {
  const last = JSON.stringify(items.at(-1));
  return items.slice(0, items.findLastIndex((item) => JSON.stringify(item) !== last) + 2);
}

function single<T>(items: T[]): T | T[] {
  const [only] = items;
  return items.length === 1 && only !== undefined ? only : items;
}

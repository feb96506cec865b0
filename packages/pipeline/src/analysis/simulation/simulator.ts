import { asText, isItemKey } from "../../engine/context.js";
import { readList } from "../../engine/items.js";
import { isSuccess, type Outcome } from "../../engine/outcome.js";
import { isDiamond, nodeOf } from "../../language/graph/edges.js";
import { bindsKey, FAILED_KEY, prefixesOf } from "../../language/graph/for-each.js";
import { forwardEdges } from "../../language/graph/forward-edges.js";
import type { Pipeline } from "../../language/graph/pipeline.js";
import type { History } from "../../record/history.js";
import type { StageResult } from "../../stages/context/handler.js";
import type { BuiltInHandler, StageContext } from "../../stages/context/stage-context.js";
import { runHumanGate } from "../../stages/human-gate.js";
import { gateChoices, outcomeOfChoice } from "../../stages/interview/gate-choices.js";
import { matchOption } from "../../stages/interview/match-answer.js";
import { stagePrompt } from "../../stages/model/stage-prompt.js";
import { gathered } from "../../stages/parallel.js";
import { distinctAssignments } from "../outcomes/assignments.js";
import { KeyFlow } from "../outcomes/key-flow.js";
import { madeUpList } from "../outcomes/made-up-lists.js";
import { type Way, waysOn } from "./ways-on.js";

const MOST_ITEMS = 8;

/**
 * The handler of every stage in a simulation. It invents the outcome that takes the stage's least-taken route, success
 * first, and none that leads to a dead end or fails into an exit.
 */
export function simulator(pipeline: Pipeline, history: History): BuiltInHandler {
  const taken = new Map<number, number>();
  const take = (edge: number): void => void taken.set(edge, (taken.get(edge) ?? 0) + 1);
  for (const { route } of history.stages.values()) if (route?.edge !== undefined) take(route.edge);
  const hopeful = hopefulNodes(pipeline);

  return (stage) => {
    const { node, order } = stage;
    if (order.given && !order.landing && node.parallel.forEach !== undefined) {
      if (order.gather) return { ...order.given, ...gathered(stage, order.gather) };
      return hasRealList(stage, node.parallel.forEach) ? order.given : { ...order.given, list: madeUpItems(stage) };
    }
    if (order.given && (isDiamond(node) || node.type === "exit" || node.type === "parallel")) return order.given;
    if (hasAnswer(stage)) return runHumanGate(stage);
    const ends = hopeful(order.joins.at(-1));
    const rank = (way: Way): number[] => [
      Number(node.goalGate && !isSuccess(way.outcome.status)),
      Math.min(...way.edges.map(({ index }) => taken.get(index) ?? 0)),
      Number(way.outcome.status !== "success"),
      ...way.edges.map(({ index }) => index),
    ];
    const sound = possibleWays(stage).filter((way) => ends.has(way.to.id) && !(way.failing && isEnd(stage, way)));
    const [way] = sound.sort((a, b) => compare(rank(a), rank(b)));
    for (const { index } of way?.edges ?? []) take(index);
    return withResponse(stage, way?.outcome ?? order.given ?? { status: "success" });
  };
}

/** Whether a list comes from the run's variables or from a join, and so from no stage that is simulated. */
function hasRealList({ context, pipeline }: StageContext, key: string): boolean {
  if (key === FAILED_KEY) return true;
  if (isItemKey(context, key)) return "values" in readList(context, key);
  return prefixesOf(key).some(
    (name) => pipeline.variables[name] && pipeline.variables[name] === asText(context.get(name)),
  );
}

/** Two items, or one for each case that conditions on the item ask for. */
function madeUpItems({ pipeline, node }: StageContext): unknown[] {
  const readers = [...new KeyFlow(pipeline).readersAfter(node)].filter(([key]) => bindsKey(node, key));
  const [plain = {}, ...asked] = distinctAssignments(new Map(readers)).all;
  const [first = plain, second = first, ...more] = asked.slice(0, MOST_ITEMS);
  return madeUpList(pipeline, node, [first, second, ...more]);
}

/** An answer that was given beforehand chooses the path to simulate. */
function hasAnswer(stage: StageContext): boolean {
  const { node } = stage;
  if (node.type !== "wait.human") return false;
  return stage.answersLeft().some((answer) => node.gate.mode === "freeform" || matchOption(gateChoices(node), answer));
}

function possibleWays(stage: StageContext): Way[] {
  if (stage.node.type !== "wait.human") return waysOn(stage, stage.order.given);
  return gateChoices(stage.node).flatMap((choice) => waysOn(stage, outcomeOfChoice(choice)));
}

function isEnd({ order }: StageContext, { to }: Way): boolean {
  return to.type === "exit" || order.joins.includes(to.id);
}

function withResponse(stage: StageContext, invented: Outcome): StageResult {
  if (stage.order.given) return invented;
  const output = `${SIMULATED_MARK} Response for stage: ${stage.node.id}`;
  if (stage.node.type === "codergen") {
    stage.files.write("prompt.md", stagePrompt(stage, "compact", ""));
    stage.files.write("response.md", output);
  }
  const failureReason = invented.status === "fail" ? "a simulated failure" : undefined;
  return {
    ...invented,
    failureReason,
    output,
    contextUpdates: { last_stage: stage.node.id, ...invented.contextUpdates },
  };
}

/** For a join, or for the exits, the nodes from which it can be reached other than by failing into it. */
function hopefulNodes(pipeline: Pipeline): (join: string | undefined) => ReadonlySet<string> {
  const sources = new Map<string, string[]>([...pipeline.nodes.keys()].map((id) => [id, []]));
  for (const node of pipeline.nodes.values()) {
    const forward = new Set(forwardEdges(node));
    for (const edge of node.edges) {
      if (forward.has(edge) || nodeOf(pipeline, edge.to).type !== "exit") sources.get(edge.to)?.push(node.id);
    }
    for (const to of node.retryTargets) sources.get(to)?.push(node.id);
  }
  const exits = [...pipeline.nodes.values()].filter(({ type }) => type === "exit").map(({ id }) => id);
  const known = new Map<string | undefined, Set<string>>();
  return (join) => {
    const cached = known.get(join);
    if (cached) return cached;
    const found = new Set(join === undefined ? exits : [join]);
    for (const id of found) for (const source of sources.get(id) ?? []) found.add(source);
    known.set(join, found);
    return found;
  };
}

function compare(a: readonly number[], b: readonly number[]): number {
  const index = a.findIndex((value, at) => value !== b[at]);
  return index < 0 ? 0 : Number((a[index] ?? 0) > (b[index] ?? 0)) * 2 - 1;
}

/** How the output that a simulation invents begins. */
export const SIMULATED_MARK = "[Simulated]";

import { modelMayReport } from "../src/engine/routes.js";
import { initialState } from "../src/engine/state.js";
import { runningOrders, step } from "../src/engine/step.js";
import { resultOfReply } from "../src/stages/human-gate.js";

/** Every outcome, with each word and value that the graph has anywhere. */
function outcomesFor({ nodes, edges }) {
  const text = edges.map(({ label, conditionText }) => `${label} ${conditionText}`).join();
  const labels = [undefined, ...["Go", "ship"].filter((word) => text.includes(word))];
  const suggestions = [...nodes.values()]
    .filter(({ type }) => type !== "parallel" && type !== "wait.human")
    .map((node) => node.edges.filter(({ condition }) => !condition).map(({ to }) => to))
    .filter((ids) => ids.length > 1)
    .reduce((lists, ids) => lists.flatMap((list) => [list, ...[...new Set(ids)].map((id) => [...list, id])]), [[]]);
  return ["success", "partial_success", "skipped", "retry", "fail"].flatMap((status) =>
    labels.flatMap((preferredLabel) =>
      suggestions.flatMap((suggestedNextIds) =>
        (/\bx\b/.test(text) ? ["", "1"] : [""]).map((x) => ({
          status,
          preferredLabel,
          suggestedNextIds,
          verdict: true,
          contextUpdates: { x },
        })),
      ),
    ),
  );
}

/** Without its counters, which only pause a run. */
function copyOf(state) {
  const cursors = new Map();
  for (const [id, cursor] of state.cursors) {
    const { fork } = cursor.phase;
    const phase = fork ? { type: "forked", fork: { ...fork, results: new Map(fork.results) } } : cursor.phase;
    cursors.set(id, {
      ...cursor,
      phase,
      context: new Map(cursor.context),
      visits: new Map(),
      failuresInARow: new Map(),
    });
  }
  const { running, unsatisfiedGates } = state;
  return {
    ...state,
    cursors,
    running: new Map(running),
    unsatisfiedGates: new Map(unsatisfiedGates),
    executions: new Map(),
  };
}

/** A run of the engine, with no abstraction, and what the rules ask about it. */
function advance(pipeline, run, event) {
  const state = copyOf(run.state);
  const { notices } = step(pipeline, state, event);
  const entered = notices.filter(({ type, attempt }) => type === "stage_started" && attempt === 1);
  const ended = notices.find(({ type }) => type === "stage_completed" || type === "stage_failed");
  const failure = notices.some(({ rule }) => rule === "continue") ? "walked on" : "routed";
  const routed = notices.some(({ type }) => type === "edge_taken");
  return {
    state,
    notices,
    path: [...run.path, ...entered.map(({ node }) => node)],
    failed:
      ended && !ended.passedOn ? { ...run.failed, [ended.node]: ended.type === "stage_failed" && failure } : run.failed,
    stuck: ended?.type === "stage_completed" && ended.node !== "exit" && !routed ? ended.node : undefined,
    atExit: ended?.node === "exit" || (state.ending !== undefined && routed),
    orders: runningOrders(state),
  };
}

function identityOf({ nodes }, { state, path, failed }) {
  const cursors = [...state.cursors.values()].map(({ forks, branch, context, phase: { order, fork } }) => {
    const results = [...(fork?.results ?? order?.gather?.entries() ?? [])];
    const endings = results.map(([index, { status, lostBranches }]) => `${index} ${status} ${lostBranches}`).sort();
    const { status, preferredLabel, suggestedNextIds } = order?.given ?? {};
    const passedOn = status && [status, preferredLabel, suggestedNextIds, order.arrival.origin, context.get("x")];
    return `${forks} ${branch?.index} ${(order ?? fork?.order)?.node} ${order?.attempt} ${passedOn} ${endings}`;
  });
  const history = [...nodes.values()].map(({ id, goalGate }) => [
    goalGate && path.includes(id),
    failed[id] === "walked on",
  ]);
  return `${cursors.sort()} ${[...state.unsatisfiedGates.keys()]} ${history}`;
}

export const begin = (pipeline) =>
  advance(pipeline, { state: initialState(), path: [], failed: {} }, { type: "started" });

export const finish = (pipeline, run, { serial }, outcome) =>
  advance(pipeline, run, { type: "stage_finished", serial, outcome, random: 0 });

/** Every run that can follow this one, with its branches in every order, until no new state of the engine turns up. */
export function everyRun(pipeline, first) {
  const runs = [first];
  const seen = new Set();
  const reports = outcomesFor(pipeline);
  function outcomesOf({ node: id, given }) {
    const node = pipeline.nodes.get(id);
    if (given) return [given];
    if (node.type === "wait.human") return node.edges.map(({ label }) => resultOfReply(node, label));
    return reports.filter(({ status }) => node.type !== "codergen" || modelMayReport(pipeline, node, status));
  }
  for (const run of runs) {
    if (run.orders.length === 0) continue;
    run.identity = identityOf(pipeline, run);
    if (seen.has(run.identity)) continue;
    seen.add(run.identity);
    for (const order of run.orders) {
      for (const outcome of outcomesOf(order))
        runs.push({ ...finish(pipeline, run, order, outcome), from: run.identity });
    }
  }
  return runs;
}

import fc from "fast-check";
import { expect, it } from "vitest";
import { graph } from "../../test/walk.js";
import { initialState } from "../engine/state.js";
import { runningOrders, step } from "../engine/step.js";
import { preparePipeline } from "../index.js";
import { ALLOWANCE, explore } from "./explore.js";

const IDS = ["a", "b", "c"];
const target = fc.constantFrom(...IDS, "exit", "exit");
const condition = fc.constantFrom(
  "outcome=success",
  "outcome=fail",
  "outcome!=success",
  "outcome=retry",
  "outcome=ship",
  "x=1",
  "x!=1 && outcome=success",
);
const edge = fc.tuple(
  target,
  fc.oneof(
    fc.constantFrom("", 'label="Go"', "weight=1"),
    condition.map((text) => `condition="${text}"`),
  ),
);
const attributes = fc.oneof(
  fc.constantFrom("", "goal_gate=true", "shape=diamond", "on_failure=continue", "max_retries=1, allow_partial=true"),
  fc.constantFrom(...IDS).map((id) => `goal_gate=true, retry_target=${id}`),
);
const node = fc.tuple(attributes, fc.array(edge, { minLength: 1, maxLength: 3 }));
const bodies = fc
  .tuple(node, node, node)
  .map((nodes) =>
    [
      "start -> a",
      ...nodes.flatMap(([own, edges], n) => [
        `${IDS[n]} [${own}]`,
        ...edges.map(([to, more]) => `${IDS[n]} -> ${to} [${more}]`),
      ]),
    ].join("\n"),
  );

/** Every outcome, with each word and value that the graph has anywhere. */
function outcomesFor({ nodes, edges }) {
  const text = edges.map(({ label, conditionText }) => `${label} ${conditionText}`).join();
  const labels = [undefined, ...["Go", "ship"].filter((word) => text.includes(word))];
  const rivals = [...nodes.values()].map((node) =>
    node.edges.filter(({ condition }) => !condition).map(({ to }) => to),
  );
  const suggestions = rivals
    .filter((ids) => ids.length > 1)
    .reduce((lists, ids) => lists.flatMap((list) => [list, ...[...new Set(ids)].map((id) => [...list, id])]), [[]]);
  return ["success", "partial_success", "skipped", "retry", "fail"].flatMap((status) =>
    labels.flatMap((preferredLabel) =>
      suggestions.flatMap((suggestedNextIds) =>
        (text.includes("x") ? ["", "1"] : [""]).map((x) => ({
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

/** A run of the engine, with no abstraction, and what the rules ask about it. */
function advance(pipeline, run, event) {
  const [cursor] = run.state.cursors.values();
  const copy = cursor && { ...cursor, context: new Map(cursor.context), visits: new Map(), failuresInARow: new Map() };
  const state = {
    ...run.state,
    cursors: new Map(copy && [[copy.id, copy]]),
    running: new Map(run.state.running),
    unsatisfiedGates: new Map(run.state.unsatisfiedGates),
    executions: new Map(),
  };
  const { notices } = step(pipeline, state, event);
  const path = [
    ...run.path,
    ...notices.filter(({ type, attempt }) => type === "stage_started" && attempt === 1).map(({ node }) => node),
  ];
  const ended = notices.find(({ type }) => type === "stage_completed" || type === "stage_failed");
  const failed = {
    ...run.failed,
    ...(ended &&
      !ended.passedOn && {
        [ended.node]:
          ended.type === "stage_failed" && (notices.some(({ rule }) => rule === "continue") ? "walked on" : "routed"),
      }),
  };
  const routed = notices.some(({ type }) => type === "edge_taken");
  const stuck = ended?.type === "stage_completed" && ended.node !== "exit" && !routed ? ended.node : undefined;
  const atExit = ended?.node === "exit" || (state.ending !== undefined && routed);
  return {
    state,
    path,
    failed,
    stuck,
    atExit,
    edges: notices.flatMap(({ edge }) => edge ?? []),
    order: runningOrders(state)[0],
  };
}

const begin = (pipeline) => advance(pipeline, { state: initialState(), path: [], failed: {} }, { type: "started" });
const finish = (pipeline, run, outcome) =>
  advance(pipeline, run, { type: "stage_finished", serial: run.order.serial, outcome, random: 0 });

/** Every run that can follow this one, until no new state of the engine turns up. */
function everyRun(pipeline, first) {
  const runs = [first];
  const seen = new Set();
  const outcomes = outcomesFor(pipeline);
  for (const run of runs) {
    const { order, state, path, failed } = run;
    if (!order) continue;
    const { status, preferredLabel, suggestedNextIds } = order.given ?? {};
    const passedOn = status && [
      status,
      preferredLabel,
      suggestedNextIds,
      order.arrival.origin,
      state.cursors.get("main").context.get("x"),
    ];
    const identity = `${order.node} ${order.attempt} ${passedOn} ${[...state.unsatisfiedGates.keys()]} ${IDS.map((id) => [path.includes(id), failed[id]])}`;
    run.identity = identity;
    if (seen.has(identity)) continue;
    seen.add(identity);
    for (const outcome of order.given ? [order.given] : outcomes)
      runs.push({ ...finish(pipeline, run, outcome), from: identity });
  }
  return runs;
}

/** Runs a finding's steps until they are used up, and its path has been walked. */
function follow(pipeline, { steps, path }, toTheEnd) {
  const outcomes = steps.flatMap(({ outcome, attempts }) => Array(attempts).fill(outcome));
  let run = begin(pipeline);
  while (run.order && (toTheEnd || outcomes.length > 0 || run.path.length < path.length))
    run = finish(pipeline, run, run.order.given ?? outcomes.shift());
  return run;
}

it("agrees with brute force on small graphs, and each finding's run does what it says", () => {
  const rulesSeen = new Set();
  const agrees = (body) => {
    const { pipeline } = preparePipeline(graph(body));
    fc.pre(pipeline !== undefined);
    const { findings, complete, evidence } = explore(pipeline);
    const of = (rule) => findings.filter((finding) => finding.rule === rule);
    const runs = everyRun(pipeline, begin(pipeline));
    const successes = runs.filter(({ state }) => state.ending?.status === "success");
    const gates = IDS.filter((id) => pipeline.nodes.get(id).goalGate);
    expect(complete).toBe(true);

    const taken = new Set(runs.flatMap(({ edges }) => edges));
    expect(new Set([...evidence.possible].flatMap(({ edges }) => edges))).toEqual(taken);
    expect(of("dead_edge").length > 0).toBe(taken.size < pipeline.edges.length);
    const stuck = runs.filter((run) => run.stuck);
    expect(new Set(of("no_route").map(({ path }) => path.at(-1)))).toEqual(new Set(stuck.map((run) => run.stuck)));
    if (successes.some(({ path }) => gates.length > 0 && gates.every((id) => !path.includes(id))))
      expect(of("gate_bypassed")).not.toEqual([]);
    const walkedOn = IDS.filter((id) => successes.some(({ failed }) => failed[id] === "walked on"));
    for (const id of walkedOn)
      expect(
        of("failure_ignored")
          .map(({ message }) => message)
          .join(),
      ).toContain(`although ${id} failed`);
    const hopeful = new Set(runs.filter(({ atExit }) => atExit).map(({ from }) => from));
    const sources = new Map(runs.map(({ identity }) => [identity, new Set()]));
    for (const { identity, from } of runs) if (identity && from) sources.get(identity).add(from);
    for (const identity of hopeful) for (const from of sources.get(identity)) hopeful.add(from);
    if (runs.some(({ order, identity }) => order && !order.given && !hopeful.has(identity)))
      expect(of("no_exit")).not.toEqual([]);
    if (hopeful.size === 0) expect(of("no_exit")).toMatchObject([{ path: ["start"] }]);

    for (const finding of findings) {
      const { rule, path, message } = finding;
      const run = follow(pipeline, finding, rule !== "dead_edge" && rule !== "no_exit");
      const named = IDS.filter((id) =>
        message
          .replace(/^The run can succeed/, "")
          .split(/\W/)
          .includes(id),
      );
      rulesSeen.add(rule);
      expect(run.path.slice(0, path.length)).toEqual(path);
      if (rule === "no_route")
        expect([run.stuck, path.length]).toEqual([
          path.at(-1),
          Math.min(...stuck.filter((other) => other.stuck === run.stuck).map((other) => other.path.length)),
        ]);
      if (rule === "no_exit") expect(everyRun(pipeline, run).some(({ atExit }) => atExit)).toBe(false);
      if (rule === "gate_bypassed")
        expect([run.state.ending, named.filter((id) => path.includes(id))]).toEqual([{ status: "success" }, []]);
      if (rule === "failure_ignored")
        expect([run.state.ending, Boolean(run.failed[named[0]])]).toEqual([{ status: "success" }, true]);
    }

    // Keeping track of one gate at a time must give the same findings, or say that it is not sure.
    const rough = explore(pipeline, { ...ALLOWANCE, exactStates: 0 });
    const rulesOf = (found) => new Set(found.map(({ rule }) => rule));
    if (rough.complete) expect(rulesOf(rough.findings)).toEqual(rulesOf(findings));
  };
  fc.assert(fc.property(bodies, agrees), { numRuns: 25, seed: 7 });
  expect(rulesSeen.size).toBe(5);
}, 120_000);

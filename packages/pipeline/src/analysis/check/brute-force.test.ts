import fc from "fast-check";
import { expect, it } from "vitest";
import { begin, everyRun, finish } from "../../../test/every-run.js";
import { forkedGraphs, tangledGraphs } from "../../../test/random-graphs.js";
import { graph } from "../../../test/walk.js";
import { preparePipeline } from "../../index.js";
import { explore, SEARCH_LIMITS } from "./explore.js";

const rulesOf = (findings) => new Set(findings.map(({ rule }) => rule));

/** Runs a finding's steps until they are used up, and its path has been walked. */
function follow(pipeline, { rule, steps, path }) {
  const toTheEnd = rule === "gate_bypassed" || rule === "failure_ignored";
  const pending = steps.flatMap((step) => Array(step.attempts).fill(step));
  let run = begin(pipeline);
  while (run.orders.length > 0) {
    const passing = run.orders.find(({ given, node, gather }) => given && (gather || node !== "inner"));
    const isDone = pending.length === 0 && run.path.length >= path.length;
    if (isDone && !toTheEnd && (rule !== "no_route" || run.stuck)) break;
    const order =
      passing ?? run.orders.find(({ node }) => node === pending[0]?.node) ?? run.orders.find(({ given }) => given);
    run = finish(pipeline, run, order, order.given ?? pending.shift().outcome);
  }
  return run;
}

/** Whether some run comes to a stage, outside any branch, from which none comes to an exit. */
function hasTrap(runs) {
  const hopeful = new Set(runs.filter(({ atExit }) => atExit).map(({ from }) => from));
  const sources = new Map(runs.map(({ identity }) => [identity, new Set()]));
  for (const { identity, from } of runs) if (identity && from) sources.get(identity).add(from);
  for (const identity of hopeful) for (const from of sources.get(identity)) hopeful.add(from);
  const isAtStage = ({ orders: [order] }) => order?.cursor === "main" && !order.given;
  return runs.some((run) => isAtStage(run) && !hopeful.has(run.identity));
}

function expectNothingMissed(pipeline, runs, { findings, evidence }) {
  const of = (rule) => findings.filter((finding) => finding.rule === rule);
  const taken = new Set(runs.flatMap(({ notices }) => notices.flatMap(({ edge }) => edge ?? [])));
  expect(new Set([...evidence.possible].flatMap(({ edges }) => edges))).toEqual(taken);
  expect(of("dead_edge").length > 0).toBe(taken.size < pipeline.edges.length);

  const stuckAt = of("no_route").map((finding) => follow(pipeline, finding).stuck);
  expect(new Set(stuckAt)).toEqual(new Set(runs.flatMap(({ stuck }) => stuck ?? [])));

  const successes = runs.filter(({ state }) => state.ending?.status === "success");
  const gates = [...pipeline.nodes.values()].filter(({ goalGate }) => goalGate);
  if (gates.length > 0 && successes.some(({ path }) => gates.every(({ id }) => !path.includes(id))))
    expect(of("gate_bypassed")).not.toEqual([]);

  const ignored = of("failure_ignored").map(({ message }) => message);
  for (const id of pipeline.nodes.keys()) {
    // What follows a join may heed a failure in a branch.
    const walksOn = ({ failed, path }) => failed[id] === "walked on" && !path.includes("fan");
    if (successes.some(walksOn)) expect(ignored.join()).toContain(`although ${id} failed`);
  }
  if (hasTrap(runs)) expect(of("no_exit")).not.toEqual([]);
  if (!runs.some(({ atExit }) => atExit)) expect(of("no_exit")).toMatchObject([{ path: ["start"] }]);
}

function expectToBeReal(pipeline, runs, finding) {
  const { rule, path, message } = finding;
  const run = follow(pipeline, finding);
  const words = message.replace(/ in a branch of .*|The run can succeed/g, "").split(/\W/);
  const named = [...pipeline.nodes.keys()].filter((id) => words.includes(id));
  expect(run.path.slice(0, path.length).sort()).toEqual(path.toSorted());
  if (rule === "no_route" && !path.includes("fan")) {
    const lengths = runs.filter(({ stuck }) => stuck === run.stuck).map((other) => other.path.length);
    expect(path.length).toBe(Math.min(...lengths));
  }
  if (rule === "no_exit") {
    const { cursor } = run.orders.find(({ node }) => node === path.at(-1)) ?? { cursor: "main" };
    const joins = ({ type, status, ...notice }) =>
      type === "branch_completed" && notice.cursor === cursor && status !== "fail";
    const escapes = ({ atExit, notices }) => (cursor === "main" ? atExit : notices.some(joins));
    expect(everyRun(pipeline, run).some(escapes)).toBe(false);
  }
  if (rule === "gate_bypassed" || rule === "failure_ignored") expect(run.state.ending).toEqual({ status: "success" });
  if (rule === "gate_bypassed") expect(named.filter((id) => id in run.failed)).toEqual([]);
  if (rule === "failure_ignored") expect(named.some((id) => run.failed[id])).toBe(true);
}

it.each([
  ["tangled graphs", tangledGraphs, 12],
  ["branches and human gates", forkedGraphs, 16],
])(
  "agrees with brute force on %s, and each finding's run does what it says",
  (_, bodies, numRuns) => {
    const seen = [];
    const agrees = (body) => {
      const { pipeline } = preparePipeline(graph(body));
      fc.pre(pipeline !== undefined);
      const exploration = explore(pipeline);
      const { findings, complete } = exploration;
      const runs = everyRun(pipeline, begin(pipeline));
      expect(complete).toBe(true);
      expectNothingMissed(pipeline, runs, exploration);
      for (const finding of findings) expectToBeReal(pipeline, runs, finding);
      seen.push(...findings);

      // Keeping track of one gate at a time must give the same findings, or say that it is not sure.
      const rough = explore(pipeline, { ...SEARCH_LIMITS, exactStates: 0 });
      if (rough.complete) expect(rulesOf(rough.findings)).toEqual(rulesOf(findings));
    };
    fc.assert(fc.property(bodies, agrees), { numRuns, seed: 7, endOnFailure: true });
    expect(rulesOf(seen).size).toBe(5);
  },
  120_000,
);

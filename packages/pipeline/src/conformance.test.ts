// The items of specs/conformance.md that no test of a single part shows.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { createScratch, done, reports } from "../test/scratch.js";
import { graph, walk } from "../test/walk.js";
import { initialState } from "./engine/state.js";
import { step } from "./engine/step.js";
import {
  AutoApproveInterviewer,
  CallbackInterviewer,
  preparePipeline,
  QueueInterviewer,
  validateOrThrow,
} from "./index.js";

describe("a run", () => {
  it("plans, builds and reviews, and leaves each stage's files and a checkpoint", async () => {
    const scratch = await createScratch({}, [
      done("Print it."),
      reports("success"),
      reports("success", { notes: "Fine." }),
    ]);
    const { status, walked, runDir } = await scratch.run(`
      goal="a greeting"
      plan [prompt="Draft the steps for: $goal"] build [prompt=Build, goal_gate=true] review [prompt=Review]
      start -> plan -> build
      build -> review [condition="outcome=success"] build -> plan [condition="outcome=fail"]
      review -> exit [condition="outcome=success"] review -> build [condition="outcome=fail"]`);
    const read = (...path) => readFileSync(join(runDir, ...path), "utf8");

    expect([status, walked]).toEqual(["success", "start plan build review exit"]);
    expect(read("plan", "prompt.md")).toContain("Draft the steps for: a greeting");
    expect(read("plan", "response.md")).toContain("Print it.");
    expect(JSON.parse(read("review", "status.json"))).toMatchObject({ outcome: "success", notes: "Fine." });
    expect(JSON.parse(read("checkpoint.json"))).toMatchObject({
      current_node: "exit",
      completed_nodes: ["start", "plan", "build", "review", "exit"],
      context: { "graph.goal": "a greeting" },
    });
  });

  it("does no work at its start or its exit", async () => {
    const scratch = await createScratch();
    expect(await scratch.run("start -> exit")).toMatchObject({ status: "success", walked: "start exit", costUsd: 0 });
    expect(scratch.client.requests).toEqual([]);
  });

  it("gives a handler its node, graph, folder and the updates of the stages before it", async () => {
    const seen = [];
    const count = ({ node, pipeline, context, folder }) => {
      seen.push({ id: node.id, graph: pipeline.name, folder });
      return { status: "success", contextUpdates: { total: (context.get("total") ?? 0) + 1 } };
    };
    const ids = Array.from({ length: 12 }, (_, n) => `n${n}`);
    const body = `node [type=count] ${ids.join(" ")} start -> ${ids.join(" -> ")} n11 -> exit [condition="total=12"]`;
    const { status, runDir } = await (await createScratch()).run(body, { handlers: { count } });
    expect(status).toBe("success");
    expect(seen).toEqual(ids.map((id) => ({ id, graph: "T", folder: expect.stringContaining(join(runDir, id)) })));
  });

  it("puts each node's retries in its checkpoint", async () => {
    const flaky = ({ attempt }) => ({ status: attempt === 1 ? "retry" : "success" });
    const scratch = await createScratch();
    const { runDir } = await scratch.run("a [type=flaky, max_retries=2] start -> a -> exit", { handlers: { flaky } });
    expect(JSON.parse(readFileSync(join(runDir, "checkpoint.json"), "utf8")).node_retries).toEqual({ a: 1 });
  });

  it("takes an edge whose condition is empty", () => {
    expect(walk('start -> a a -> exit [condition=""]').path).toBe("start a exit");
  });
});

describe("retries", () => {
  it("are counted for each node", () => {
    const twice = ["fail", "fail", "success"];
    const { orders, status } = walk("node [max_retries=2] a b start -> a -> b -> exit", { a: twice, b: twice });
    expect(status).toBe("success");
    expect(orders.map(({ node, attempt }) => node + attempt).join(" ")).toBe("start1 a1 a2 a3 b1 b2 b3 exit1");
  });

  it.each([
    ["linear", [0, 500, 500]],
    ["standard", [0, 200, 400, 800, 1600]],
    ["patient", [0, 2000, 6000]],
  ])("wait as the policy says: %s", (policy, delays) => {
    const { orders } = walk(`a [retry_policy=${policy}] start -> a -> exit`, { a: "fail" });
    expect(orders.filter(({ node }) => node === "a").map(({ delayMs }) => delayMs)).toEqual(delays);
  });

  it("have their wait spread by half either way", () => {
    const pipeline = validateOrThrow(graph("a [max_retries=1] start -> a -> exit"));
    const waitFor = (random) => {
      const state = initialState();
      const next = (event) => step(pipeline, state, event).commands[0].order;
      const finish = ({ serial }, status) => next({ type: "stage_finished", serial, outcome: { status }, random });
      return finish(finish(next({ type: "started" }), "success"), "retry").delayMs;
    };
    expect([0, 0.5, 0.999].map(waitFor)).toEqual([100, 200, 300]);
  });
});

describe("an interviewer", () => {
  const gate = (mode) => `g [shape=hexagon, label="Ship?", mode=${mode}] other [shape=Msquare]
    start -> g g -> exit [label=Yes] g -> other [label=No]`;

  it.each([
    ["choice", "multiple_choice"],
    ["yes_no", "yes_no"],
    ["confirmation", "confirmation"],
    ["freeform", "freeform"],
  ])("gets each type of question through a callback: %s", async (mode, type) => {
    const asked = [];
    const interviewer = new CallbackInterviewer((question) => {
      asked.push(question);
      return { value: "No" };
    });
    expect((await (await createScratch()).run(gate(mode), { interviewer })).walked).toBe("start g other");
    expect(asked).toMatchObject([{ type, text: "Ship?", stage: "g", options: [{ to: "exit" }, { to: "other" }] }]);
  });

  it("that approves takes the first choice", async () => {
    const interviewer = new AutoApproveInterviewer();
    expect((await (await createScratch()).run(gate("choice"), { interviewer })).walked).toBe("start g exit");
  });

  it("with a queue answers in order, and then skips", () => {
    const queue = new QueueInterviewer(["one", "two"]);
    expect([queue.ask(), queue.ask(), queue.ask()]).toEqual([{ value: "one" }, { value: "two" }, { skipped: true }]);
  });
});

it("runs transforms in the order that they were given", () => {
  const append = (word) => ({
    apply: (g) => ({ ...g, attributes: { ...g.attributes, goal: `${g.attributes.goal} ${word}` } }),
  });
  const { pipeline } = preparePipeline(graph("goal=zero start -> exit"), { transforms: ["one", "two"].map(append) });
  expect(pipeline.goal).toBe("zero one two");
});

it("names the rule, the severity and the node or edge of each finding", () => {
  const { diagnostics } = preparePipeline(graph('a start -> a a -> exit [condition="(x"]'));
  expect(diagnostics).toMatchObject([
    { rule: "prompt_on_llm_nodes", severity: "warning", nodeId: "a", message: expect.stringContaining("a") },
    { rule: "condition_syntax", severity: "error", edge: ["a", "exit"] },
  ]);
});

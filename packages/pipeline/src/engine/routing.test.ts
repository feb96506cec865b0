import { describe, expect, it } from "vitest";
import { walk } from "../../test/walk.js";

const ok = '[condition="outcome=success"]';
const bad = '[condition="outcome=fail"]';
const labelled = (preferredLabel) => ({ status: "success", preferredLabel });

describe("after any outcome but fail", () => {
  it.each([
    ["a condition beats weight", `a -> x [weight=9] a -> y ${ok}`, "success", "y"],
    ["weight breaks a tie of conditions", `a -> x ${ok} a -> y [condition="outcome!=fail", weight=2]`, "success", "y"],
    ["a label beats weight", 'a -> x [weight=9] a -> y [label="[L] Left"]', labelled("left"), "y"],
    ["the outcome's name stands in for a label", 'a -> x a -> y [label="Skipped"]', "skipped", "y"],
    [
      "a suggestion beats weight",
      "a -> x [weight=9] a -> y",
      { status: "success", suggestedNextIds: ["no", "y"] },
      "y",
    ],
    ["weight beats the target's name", "a -> x a -> y [weight=1]", "success", "y"],
    ["the first target by name is the last resort", "a -> y a -> x", "success", "x"],
    ["partial success takes a plain edge before one for success", `a -> x ${ok} a -> y`, "partial_success", "y"],
    ["partial success takes the edge for success", `a -> x ${bad} a -> y ${ok}`, "partial_success", "y"],
    ["an author's word beats success", `a -> x ${ok} a -> y [condition="outcome=disagree"]`, labelled("disagree"), "y"],
    ["an author's word can be excluded", 'a -> x [condition="outcome!=skip"] a -> y', labelled("skip"), "y"],
    [
      "a person's choice beats a condition",
      `a -> x ${ok} a -> y`,
      { status: "success", choice: { to: "y", label: "" } },
      "y",
    ],
    [
      "a condition sees nested values, with or without the prefix",
      'a -> x a -> y [condition="context.review.score >= 8 && kind=big"]',
      { status: "success", contextUpdates: { review: { score: 8 }, "context.kind": "big" } },
      "y",
    ],
  ])("%s", (_, edges, a, next) => {
    expect(walk(`start -> a ${edges} x -> exit y -> exit`, { a }).path).toBe(`start a ${next} exit`);
  });

  it("fails where no edge matches, and shows each condition with its values", () => {
    const { ending } = walk('start -> a a -> exit [condition="context.ready=true"]', {
      a: { status: "success", contextUpdates: { ready: "nope" } },
    });
    expect(ending).toMatchObject({ status: "fail", node: "a" });
    expect(ending.reason).toContain('context.ready=true (ready is "nope")');
  });

  it("takes an author's word to a diamond that tests it, but never from a failure", () => {
    const body = `d [shape=diamond] start -> a a -> x ${ok} a -> d d -> y [condition="outcome=ship"] x -> exit y -> exit`;
    expect(walk(body, { a: labelled("ship") }).path).toBe("start a d y exit");
    expect(walk(body, { a: { status: "fail", preferredLabel: "ship" } }).status).toBe("fail");
  });

  it("does not let a label outlive its stage", () => {
    const body = 'start -> a -> b b -> x [condition="preferred_label=go"] b -> exit x -> exit';
    expect(walk(body, { a: labelled("go") }).path).toBe("start a b exit");
  });

  it("does not let a stage set its own outcome through the context", () => {
    const a = { status: "fail", contextUpdates: { outcome: "success" } };
    expect(walk(`start -> a a -> exit ${ok}`, { a }).status).toBe("fail");
  });
});

describe("after a failure", () => {
  it.each([
    ["a plain edge is not taken", "a -> x -> exit", "fail", "start a"],
    ["an edge for failure is taken", `a -> x ${bad} a -> exit x -> exit`, "success", "start a x exit"],
    ["the else of success is taken", `a -> exit ${ok} a -> x -> exit`, "success", "start a x exit"],
    ["the else of another test is not", 'a -> x [condition="context.k=1"] a -> exit x -> exit', "fail", "start a"],
    [
      "a diamond with a route is entered",
      `d [shape=diamond] a -> d d -> exit ${ok} d -> x -> exit`,
      "success",
      "start a d x exit",
    ],
    ["a diamond with no route is not", "d [shape=diamond] a -> d -> exit", "fail", "start a"],
    [
      "a chain of diamonds is looked through",
      `d [shape=diamond] e [shape=diamond] a -> d -> e e -> x ${bad} e -> exit x -> exit`,
      "success",
      "start a d e x exit",
    ],
    [
      "a diamond is looked into under its own name",
      'd [shape=diamond] a -> d d -> x [condition="outcome=fail && current_node=d"] x -> exit',
      "success",
      "start a d x exit",
    ],
    [
      "a diamond is looked into with its own count of visits",
      `d [shape=diamond] a -> d d -> exit ${ok} d -> x [condition="internal.node_visit_count=1"] x -> exit
       a -> a [condition="internal.node_visit_count=1"]`,
      "success",
      "start a a d x exit",
    ],
    [
      "a diamond is looked into after the restart that leads to it",
      'd [shape=diamond] a -> d [loop_restart=true] d -> x [condition="internal.loop_restart_count=1"] x -> exit',
      "success",
      "start a d x exit",
    ],
    [
      "a ring of diamonds ends",
      'd [shape=diamond] e [shape=diamond] a -> d -> e -> d e -> exit [condition="k"]',
      "fail",
      "start a",
    ],
    ["the fallback target runs", `a [fallback_retry_target=x] a -> exit ${ok} x -> exit`, "success", "start a x exit"],
    ["the graph's target is for goal gates only", "retry_target=x a -> exit x -> exit", "fail", "start a"],
    ["an exit fails the run", `a -> x ${ok} a -> exit x -> exit`, "fail", "start a exit"],
    ["an exit behind a diamond fails the run", `d [shape=diamond] a -> d d -> exit ${bad}`, "fail", "start a d exit"],
    ["on_failure=continue walks on", "a [on_failure=continue] a -> exit", "success", "start a exit"],
    [
      "continue carries through a diamond",
      "a [on_failure=continue] d [shape=diamond] a -> d -> exit",
      "success",
      "start a d exit",
    ],
    [
      "continue does not excuse a drawn failure",
      `on_failure=continue a -> exit ${bad} a -> x -> exit`,
      "fail",
      "start a exit",
    ],
  ])("%s", (_, edges, status, path) => {
    const walked = walk(`start -> a\n${edges}`, { a: "fail" });
    expect([walked.status, walked.path]).toEqual([status, path]);
    if (status === "fail")
      expect(walked.ending).toMatchObject({ node: "a", reason: expect.stringContaining("a said fail") });
  });
});

describe("retries", () => {
  const attempts = ({ orders }) => orders.filter(({ node }) => node === "a").length;

  it("are not new visits, and back off", () => {
    const walked = walk("a [max_retries=3] start -> a -> exit", { a: ["fail", "retry", "success"] });
    expect(walked.path).toBe("start a exit");
    expect(walked.orders.filter(({ node }) => node === "a").map(({ delayMs }) => delayMs)).toEqual([0, 200, 400]);
  });

  it("are each announced", () => {
    const { notices } = walk("a [max_retries=5] start -> a -> exit", { a: "fail" });
    expect(notices.filter(({ type }) => type === "stage_retrying").map(({ attempt }) => attempt)).toEqual([
      2, 3, 4, 5, 6,
    ]);
  });

  it("turn a last retry into a failure that keeps its reason, or into partial success", () => {
    expect(walk("a [max_retries=1] start -> a -> exit", { a: "retry" }).ending.reason).toBe("a failed: a said retry");
    expect(walk("a [allow_partial=true, goal_gate=true] start -> a -> exit", { a: "retry" }).status).toBe("success");
    expect(walk("a [allow_partial=true] start -> a -> exit", { a: "fail" }).status).toBe("fail");
  });

  it.each([
    ["a retry that an edge tests for", 'a -> x [condition="outcome=retry"]', "retry", 1],
    ["a retry that a diamond tests for", 'd [shape=diamond] a -> d d -> x [condition="outcome=retry"]', "retry", 1],
    ["a retry that an edge merely allows", 'a -> x [condition="outcome!=success"]', "retry", 3],
    ["a model's fail that has a route", `a -> x ${bad}`, { status: "fail", verdict: true }, 1],
    ["a model's fail that has only a retry target", "a [retry_target=x]", { status: "fail", verdict: true }, 3],
    ["a command's failure, though it has a route", `a -> x ${bad}`, "fail", 3],
  ])("count attempts for %s", (_, edges, a, count) => {
    const walked = walk(`default_max_retries=2\n start -> a a -> exit ${ok} ${edges} x -> exit`, { a });
    expect(attempts(walked)).toBe(count);
    expect(walked.path).toMatch(/x exit$/);
  });

  it("do not count a retry that is routed into an exit as success", () => {
    expect(walk('start -> a a -> exit [condition="outcome=retry"]', { a: "retry" }).status).toBe("fail");
  });
});

describe("goal gates", () => {
  const round = `a [goal_gate=true] start -> a a -> exit ${ok} a -> b ${bad} b -> exit`;

  it("keep the exit shut when a route goes round them", () => {
    const { ending, path } = walk(round, { a: "fail" });
    expect(path).toBe("start a b");
    expect(ending).toMatchObject({ status: "fail", node: "a", reason: expect.stringContaining("goal gate a") });
  });

  it("send the run back to a retry target, and count their latest outcome", () => {
    expect(walk(`retry_target=a\n${round}`, { a: ["fail", "success"] }).path).toBe("start a b a exit");
  });

  it("pause a retry path that never comes back to them", () => {
    const { ending } = walk(`retry_target=b\n${round}`, { a: "fail" });
    expect(ending).toMatchObject({ status: "paused", pauses: [{ cause: "max_visits" }] });
  });

  it("are not satisfied by a skip, by on_failure=continue or by a restart", () => {
    expect(walk("a [goal_gate=true] start -> a -> exit", { a: "skipped" }).status).toBe("fail");
    expect(walk("a [goal_gate=true, on_failure=continue] start -> a -> exit", { a: "fail" }).status).toBe("fail");
    const restart = 'a [goal_gate=true] start -> a a -> b [condition="outcome=fail", loop_restart=true] b -> exit';
    expect(walk(restart, { a: "fail" }).status).toBe("fail");
  });
});

describe("the bound on visits", () => {
  const loop = `start -> a a -> exit ${ok} a -> fix ${bad} fix -> a`;
  const visits = ({ path }) => path.split(" ").filter((id) => id === "a").length;

  it("pauses after ten failures in a row, and goes on under a higher limit", () => {
    const first = walk(loop, { a: [...Array(12).fill("fail"), "success"] });
    expect([first.status, visits(first)]).toEqual(["paused", 10]);
    expect(visits(first.resume())).toBe(10);
    const second = first.resume(20);
    expect([second.status, visits(second)]).toEqual(["success", 13]);
  });

  it("pauses after a hundred visits", () => {
    expect(visits(walk('start -> a -> a a -> exit [condition="done"]'))).toBe(100);
  });

  it("is the flag's, else the node's, else the graph's", () => {
    expect(visits(walk(`max_visits=5\n${loop}`, { a: "fail" }))).toBe(5);
    expect(visits(walk(`max_visits=5\n a [max_visits=3] ${loop}`, { a: "fail" }))).toBe(3);
    expect(visits(walk(`a [max_visits=3] ${loop}`, { a: "fail" }, { maxVisits: 4 }))).toBe(4);
  });

  it("survives a restart, which clears the context", () => {
    const body = 'a [max_visits=3] start -> a a -> a [loop_restart=true] a -> exit [condition="never"]';
    const walked = walk(body, { a: { status: "success", contextUpdates: { seen: 1 } } });
    const { context } = walked.state.cursors.get("main");
    expect([walked.path, context.get("internal.loop_restart_count"), context.has("seen")]).toEqual([
      "start a a a",
      3,
      false,
    ]);
  });
});

import { describe, expect, it } from "vitest";
import { walk } from "../../test/walk.js";

const ok = '[condition="outcome=success"]';
const bad = '[condition="outcome=fail"]';
const fan = (more = "", after = "join -> exit") =>
  `fan [shape=component, ${more}] join [shape=tripleoctagon] start -> fan fan -> {a b c} {a b c} -> join\n${after}`;
const joined = ({ orders }) => orders.findLast(({ gather }) => gather);
const statuses = (walked) => joined(walked).gather.map(({ status }) => status);

describe("with no join policy, a failed branch", () => {
  const run = (after, more = "") =>
    walk(fan(more, `t [shape=parallelogram, tool_command=x] t -> exit ${after}`), { b: "fail" });

  it.each([
    ["an exit", "join -> exit join -> t"],
    ["a command", "join -> t"],
    ["a command behind a diamond", "d [shape=diamond] join -> d -> t"],
    ["a command behind a test for success alone", `join -> t ${ok}`],
    ["a command, with a model only after it", "join -> t t -> m [weight=1] m -> exit"],
  ])("fails a join that leads to %s", (_, after) => {
    expect(run(after)).toMatchObject({ status: "fail", path: "start fan a b c join" });
  });

  it.each([
    ["a model", "join -> m -> t"],
    ["a model behind a diamond", "d [shape=diamond] join -> d -> m -> t"],
    ["a person", "g [shape=hexagon] join -> g -> t"],
    ["a fan-in that asks a model", "join [prompt=Pick] join -> t"],
    ["a fan-in that keeps the best", "join -> t", "workspace=pick"],
    ["an edge for failure", `join -> exit ${ok} join -> t ${bad}`],
    ["an edge for a partial success", 'join -> t [condition="outcome=partial_success"]'],
    ["an edge that asks for the winner", 'join -> t [condition="parallel.fan_in.best_id=a"]'],
  ])("is left to %s", (_, after, more) => {
    expect(joined(run(after, more)).given.status).toBe("partial_success");
  });
});

describe("join policies", () => {
  it.each([
    ["wait_all", {}, "success"],
    ["wait_all", { b: "fail" }, "partial_success"],
    ["wait_all", { a: "fail", b: "fail", c: "fail" }, "fail"],
    ["all_success", { b: "fail" }, "fail"],
    ["first_success", { a: "fail" }, "success"],
    ["first_success", { a: "fail", b: "skipped", c: "fail" }, "fail"],
  ])("%s with %j gives %s", (policy, script, status) => {
    expect(joined(walk(fan(`join_policy=${policy}`), script)).given.status).toBe(status);
  });

  it("first_success cancels running branches, and never starts queued ones", () => {
    const walked = walk(fan("join_policy=first_success, max_parallel=2"));
    expect(statuses(walked)).toEqual(["success", "cancelled", "cancelled"]);
    expect([walked.cancelled.length, walked.path]).toEqual([1, "start fan a b join exit"]);
  });

  it("max_parallel holds branches back", () => {
    const { notices } = walk(fan("max_parallel=1"));
    const order = notices
      .filter(({ type }) => type.startsWith("branch_"))
      .map(({ type, id }) => `${type.slice(7)} ${id}`);
    expect(order).toEqual(["a", "b", "c"].flatMap((id) => [`started ${id}`, `completed ${id}`]));
  });
});

describe("a join that lost a branch", () => {
  it("takes its failure edge, and names the branch", () => {
    const walked = walk(fan("", `join -> exit ${ok} join -> fix ${bad} fix -> exit`), { b: "fail" });
    expect(walked.path).toMatch(/join fix exit$/);
    expect(walked.orders.at(-2).arrival.outcome).toMatchObject({
      status: "fail",
      failureReason: expect.stringContaining("b said fail"),
    });
  });

  it("takes the failure edge of a diamond behind it", () => {
    const after = `d [shape=diamond] join -> d d -> exit ${ok} d -> fix ${bad} fix -> exit`;
    expect(walk(fan("", after), { b: "fail" }).path).toMatch(/join d fix exit$/);
  });

  it("fails the run if that edge leads to an exit", () => {
    expect(
      walk(fan("", `join -> x ${ok} join -> exit [condition="outcome!=success"] x -> exit`), { b: "fail" }).status,
    ).toBe("fail");
  });

  it("prefers an edge drawn for partial success", () => {
    const after = `join -> x [condition="outcome=partial_success"] join -> exit ${bad} x -> exit`;
    expect(walk(fan("", after), { b: "fail" }).path).toMatch(/join x exit$/);
  });
});

describe("branches", () => {
  const plain = (more) => `fan [shape=component, ${more}] start -> fan fan -> {a b} {a b} -> next -> exit`;

  it("do not walk a failure into an ordinary join", () => {
    expect(walk(plain(""), { a: "fail", b: "fail" })).toMatchObject({ status: "fail", path: "start fan a b" });
    expect(walk(`${plain("retry_target=x")} x -> exit`, { a: "fail", b: "fail" }).path).toBe("start fan a b x exit");
    expect(walk(`${plain("")} fan -> x ${bad} x -> exit`, { a: "fail", b: "fail" }).path).toBe("start fan a b x exit");
  });

  it("fail at a dead end, at an exit, and at their own parallel node", () => {
    const body = `fan [shape=component] join [shape=tripleoctagon] start -> fan fan -> {a b c} join -> exit
      a -> join [condition="never"] b -> join ${ok} b -> exit ${bad} c -> join ${ok} c -> fan ${bad}`;
    expect(statuses(walk(body, { b: "fail", c: "fail" }))).toEqual(["fail", "fail", "fail"]);
  });

  it.each([
    ["all_success", "fail"],
    ["wait_all", "partial_success"],
  ])("carry a nested failure into %s", (policy, status) => {
    const body = `o [shape=component, join_policy=${policy}] i [shape=component] j [shape=tripleoctagon]
      start -> o o -> {i c} i -> {a b} {a b c} -> j -> exit`;
    expect(joined(walk(body, { b: "fail" })).given.status).toBe(status);
  });

  it("join where the others meet if one of them runs into an exit", () => {
    const walked = walk("fan [shape=component] start -> fan fan -> {a b c} {a b} -> k -> exit c -> exit");
    expect([walked.path, statuses(walked)]).toEqual(["start fan a b c k exit", ["success", "success", "fail"]]);
  });

  it("take the failure edge of a diamond that joins them", () => {
    const body = `fan [shape=component] d [shape=diamond] start -> fan fan -> {a b} {a b} -> d d -> exit ${ok} d -> fix ${bad} fix -> exit`;
    expect(walk(body, { b: "fail" }).path).toMatch(/d fix exit$/);
  });

  it("keep their context to themselves", () => {
    const walked = walk(fan("", 'join -> x [condition="mine"] join -> exit x -> exit'), {
      a: { status: "success", contextUpdates: { mine: true, score: 7 } },
    });
    expect(walked.path).toMatch(/join exit$/);
    expect(joined(walked).gather[0].score).toBe(7);
  });

  it("nest, loop and retry", () => {
    const body = `node [shape=component] outer inner node [shape=tripleoctagon] j1 j2 node [shape=box] x [max_retries=1]
      start -> outer outer -> {inner b} inner -> {x y} x -> j2 y -> j2 ${ok} y -> fix -> y j2 -> j1 b -> j1 -> exit`;
    const walked = walk(body, { x: ["fail", "success"], y: ["fail", "success"] });
    expect([walked.status, walked.path]).toEqual(["success", "start outer inner b x y fix y j2 j1 exit"]);
    expect(walked.state.cursors.size).toBe(1);
  });

  it("count their goal gates, without jumping to the graph's retry target themselves", () => {
    const walked = walk(`retry_target=fan b [goal_gate=true]\n${fan("join_policy=wait_all")}`, {
      b: ["fail", "success"],
    });
    expect(walked.path).toBe("start fan a b c join fan a b c join exit");
  });

  it("let the others finish before the run pauses", () => {
    const body = `fan [shape=component] a [max_visits=2] start -> fan fan -> {a b} a -> a ${bad} a -> next b -> b2 -> b3 -> next -> exit`;
    const first = walk(body, { a: ["fail", "fail", "success"] });
    expect([first.status, first.path]).toEqual(["paused", "start fan a b a b2 b3"]);
    expect(first.resume(5).path).toBe("start fan a b a b2 b3 a next exit");
  });
});

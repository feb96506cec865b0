import { describe, expect, it } from "vitest";
import { graph, walk } from "../../test/walk.js";
import { preparePipeline, validateOrThrow } from "../index.js";

const fan = (more = "") =>
  `fan [shape=component, workspace=queue, ${more}] join [shape=tripleoctagon] start -> fan -> {a b c} -> join -> exit`;
const each = (more = "", work = "") =>
  `list="[1,2,3]" each [shape=component, for_each="graph.list", ${more}] join [shape=tripleoctagon] work [${work}]
   start -> each -> work -> join -> exit`;

/** What the branches were ordered to do. */
const story = ({ orders }) =>
  orders
    .filter(({ cursor }) => cursor !== "main")
    .map(({ node, item = "", landing }) => (landing ? `${landing.step}:${landing.id}` : node + item))
    .join(" ");

describe("a queue", () => {
  it("checks and lands one branch at a time, and none that failed", () => {
    const walked = walk(fan('land_command="make"'), { b: "fail" });
    expect(story(walked)).toBe("a b c check:a land:a check:c land:c");
    expect(walked.path).toBe("start fan a b c join");
    expect(walked.state.queues.size).toBe(0);
  });

  it("begins a branch only when one has landed", () => {
    expect(story(walk(fan("max_parallel=1")))).toBe("a land:a b land:b c land:c");
  });

  it("is held by a refused branch, which runs once more in another copy", () => {
    const walked = walk(fan(), { land: ["retry", "success"] });
    expect(story(walked)).toBe("a b c land:a a land:a land:b land:c");
    const tries = walked.orders.filter(({ node }) => node === "a");
    expect(tries).toMatchObject([{ isolation: ["branch-2-1"] }, { isolation: ["branch-2-1-again"], visit: 1 }]);
    expect(walked.status).toBe("success");
  });

  it("fails a branch that is refused twice, and goes on with the others", () => {
    const walked = walk(fan('land_command="make"'), { check: ["retry", "retry", "success"] });
    expect(story(walked)).toBe("a b c check:a a check:a check:b land:b check:c land:c");
    expect(walked.ending.reason).toMatch(/1 of 3 branches failed\n- a: it did not land/);
  });

  it("is let go by a branch that fails in its second try", () => {
    expect(story(walk(fan(), { land: ["retry", "success"], a: ["success", "fail"] }))).toBe(
      "a b c land:a a land:b land:c",
    );
  });

  it("lands only the first with first_success", () => {
    expect(story(walk(fan("join_policy=first_success")))).toBe("a b c land:a");
  });

  it("is shared by the parallel nodes that land in one workspace", () => {
    const { notices } = walk(`outer [shape=component] node [shape=component, workspace=queue] x y
      node [shape=tripleoctagon] jx jy join node [shape=box] start -> outer -> {x y}
      x -> {a b} -> jx -> join y -> {c d} -> jy -> join -> exit`);
    const landings = notices.filter(({ landing }) => landing).map(({ type }) => type);
    expect(landings).toEqual(Array(4).fill(["stage_started", "stage_completed"]).flat());
  });

  it("is not held by an item that has paused at max_visits", () => {
    const looping = `${each("max_parallel=2")} work -> work [condition="outcome=fail"]`;
    const script = { land: ["retry", "success"], work: ["success", "success", "fail", "success"] };
    const paused = walk(looping, script, { maxVisits: 1 });
    expect(paused.status).toBe("paused");
    expect(story(paused)).toMatch(/land:2.*land:3/);
    expect(paused.resume(5).status).toBe("success");
  });
});

describe("the default workspace", () => {
  it.each([
    ["", "", "queue"],
    ["", "read_only=true", "shared"],
    ["", "shape=tab", "shared"],
    ["", 'tool_command="make"', "shared"],
    ["workspace=shared", "", "shared"],
    ['land_command="make"', 'tool_command="make"', "queue"],
  ])("of for_each [%s] with a stage [%s] is %s", (more, work, workspace) => {
    expect(validateOrThrow(graph(each(more, work))).nodes.get("each").parallel.workspace).toBe(workspace);
  });

  it("cannot be one in which land_command would never run", () => {
    expect(preparePipeline(graph(each('workspace=merge, land_command="make"'))).diagnostics).toContainEqual(
      expect.objectContaining({ message: expect.stringContaining("land_command would never run") }),
    );
  });
});

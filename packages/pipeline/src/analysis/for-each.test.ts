import { describe, expect, it } from "vitest";
import { createScratch, tool } from "../../test/scratch.js";
import { graph } from "../../test/walk.js";
import {
  checkPipeline,
  formatScenario,
  generateScenarios,
  readRun,
  replayRun,
  runScenario,
  scenarioFromRun,
  toGraphviz,
  validateOrThrow,
} from "../index.js";
import { runSuite } from "./scenarios/scenario-file.js";

const on = (condition) => `[condition="${condition}"]`;
const sweep = (branch, settings = "", list = "ls") => `${tool("find", list, "output_key=files")}
  each [shape=component, for_each="context.files" ${settings}] join [shape=tripleoctagon]
  start -> find -> each ${branch}`;
const PLAIN = "each -> port -> join -> exit";
const BY_KIND = `sort [shape=diamond] each -> sort  sort -> mend ${on("item.kind=bug")} sort -> build ${on("item.size > 9")}
  {mend build} -> join -> exit`;
const SECOND_ROUND = `again [shape=component, for_each="parallel.failed"] rejoin [shape=tripleoctagon]
  each -> port -> join -> again -> harder -> rejoin -> exit`;
const NESTED = `inner [shape=component, for_each="context.item.parts", as=part] gather [shape=tripleoctagon]
  each -> inner -> port -> gather -> join -> exit`;
const GATED = `port [goal_gate=true, retry_target=plan] each -> plan -> port -> join -> exit
  port -> note ${on("outcome=fail")} note -> join`;

const source = (body) => ({ path: "p.dot", text: graph(body), files: {}, children: {} });
const check = (body) => checkPipeline(validateOrThrow(graph(body)));
const failuresOf = (body, scenario) => runScenario(source(body), scenario).failures.map(({ message }) => message);
const runWritten = (body, scenarios) =>
  runSuite(source(body), "p.test.toml", scenarios.map(formatScenario).join("\n"), {});

describe("checking a for_each", () => {
  it.each([
    ["a plain sweep", sweep(PLAIN)],
    ["a goal gate of items, which an empty list does not miss", sweep(`port [goal_gate=true] ${PLAIN}`)],
    ["a second round for the items that failed", sweep(SECOND_ROUND)],
    ["a list in an item's field", sweep(NESTED)],
    ["a condition that chooses among the items", sweep(`each -> port ${on("item.kind=bug")} port -> join -> exit`)],
    ["a key that is compared with the item", sweep(`${PLAIN} port -> note ${on("context.last=$item")} note -> join`)],
    ["an edge for a broken list", sweep(`${PLAIN} each -> tell ${on("outcome=fail")} tell -> exit`)],
    [
      "an edge that takes two items",
      sweep(`${PLAIN} join -> tell ${on("outcome=partial_success")} tell -> exit`, "join_policy=wait_all"),
    ],
  ])("has nothing against %s", (_, body) => {
    expect(check(body)).toMatchObject({ findings: [], complete: true });
  });

  it("finds the item for which no edge holds", () => {
    const [finding, ...others] = check(sweep(BY_KIND)).findings;
    expect(others).toEqual([]);
    expect(finding.rule).toBe("no_route");
    expect(finding.steps.find(({ node }) => node === "each").list).toEqual([{ label: "item-1", kind: "", size: "" }]);
  });

  it("finds that one item's failure is lost beside another's success", () => {
    const [finding] = check(sweep("each -> port -> join -> tell -> exit", "join_policy=wait_all")).findings;
    expect(finding.rule).toBe("failure_ignored");
    expect(finding.path.filter((node) => node === "port")).toHaveLength(2);
  });

  it("finds an item that goes round its goal gate", () => {
    const body = sweep('test [goal_gate=true] each -> port -> test -> join -> exit port -> join [label="Skip"]');
    expect(check(body).findings).toMatchObject([
      { rule: "gate_bypassed", path: ["start", "find", "each", "port", "join", "exit"] },
    ]);
  });

  it("counts max_items, second tries, and the way back from an item's join", () => {
    expect(check(sweep(PLAIN, "max_items=50")).mostLlmStages).toBe(100);
    expect(check(sweep(PLAIN, "max_items=50, workspace=shared")).mostLlmStages).toBe(50);
    expect(check(sweep(GATED)).loops.map(({ nodes }) => nodes)).toEqual([["plan", "port", "join"]]);
  });
});

describe("a scenario with a list", () => {
  it("scripts each item's own visits and answers", () => {
    const body =
      sweep(`ask [shape=hexagon] port [prompt="Port $item", max_retries=0] each -> port port -> ask ${on("outcome=success")}
      port -> port ${on("outcome=fail")} ask -> join [label="Yes"] ask -> drop [label="No"] drop -> join -> exit`);
    const { scenarios } = runSuite(
      source(body),
      "p.test.toml",
      `[[scenario]]
      stages = { find = { output = "a\\nb\\nc" }, port = ["fail", "success"], drop = "fail" }
      answers.ask = "Yes"
      items.b = { stages.port = "success", answers.ask = "No" }
      [scenario.expect]
      status = "fail"
      visits.port = 5
      items = { a = "success", b = "fail", c = "success" }
      in_prompt.port = "Port c"`,
      {},
    );
    expect(scenarios[0].failures).toEqual([]);
  });

  it("gives a nested list, and names an inner item after its outer one", () => {
    const scenario = {
      stages: { each: { list: [{ name: "a", parts: [1, 2] }, "b"] } },
      items: { b: { stages: { inner: { list: ["x"] } } }, "a / 2": { stages: { port: "fail" } } },
      expect: { status: "fail", items: { "a / 1": "success", "a / 2": "fail", "b / x": "success" } },
    };
    expect(failuresOf(sweep(NESTED), scenario)).toEqual([]);
  });

  it("pauses after a pilot, unless it has a resume", () => {
    const [body, stages] = [sweep(PLAIN, "pilot=1"), { each: { list: ["a", "b"] } }];
    expect(failuresOf(body, { stages, expect: { status: "paused", items: { a: "success", b: "pending" } } })).toEqual(
      [],
    );
    expect(failuresOf(body, { stages, resumes: 1, expect: { items: { b: "success" } } })).toEqual([]);
  });

  it("gives an item that does not land its second try", () => {
    const scenario = {
      stages: { each: { list: ["a", "b", "c"] } },
      landings: { a: ["conflict", "success"], b: "command_fails", c: "fail" },
      expect: {
        status: "fail",
        visits: { port: 5 },
        items: { a: "success", b: "fail", c: "fail" },
        in_prompt: { port: "land_command failed" },
      },
    };
    expect(failuresOf(sweep(PLAIN, 'land_command="make"'), scenario)).toEqual([]);
  });

  it.each([
    [{ items: { "a.jz": { stages: { port: "success" } } } }, "No list had the item a.jz. Did you mean `a.js`?"],
    [{ landings: { other: "conflict" } }, "other did not come to a queue."],
    [{ expect: { items: { "a.js": "fail" } } }, "Expected the item a.js to end as fail, but it is success"],
  ])("fails for %j", (scenario, message) => {
    expect(failuresOf(sweep(PLAIN), { stages: { each: { list: ["a.js"] } }, ...scenario })).toEqual([message]);
  });

  it.each([
    [{ stages: { port: { list: [] } } }, "`port` has no for_each"],
    [{ items: { a: { stages: { find: "fail" } } } }, "No item comes to `find`"],
    [{ items: { a: { stage: {} } } }, "`stage` is not a key of an item. Did you mean `stages`?"],
    [{ landings: { a: "clash" } }, "must be one of: success, conflict, command_fails, fail"],
    [{ landings: { a: "command_fails" } }, "The pipeline has no land_command"],
  ])("refuses %j", (scenario, message) => {
    expect(() => failuresOf(sweep(PLAIN), scenario)).toThrow(message);
  });

  it.each([
    ["kinds of item", sweep(BY_KIND, "pilot=1")],
    ["a second round", sweep(SECOND_ROUND, 'land_command="make"')],
    ["a nested list", sweep(NESTED)],
    ["a goal gate", sweep(GATED)],
    [
      "troubles at the join",
      sweep(
        `${PLAIN} each -> tell ${on("outcome=fail")} join -> tell ${on("outcome=partial_success")} tell -> exit`,
        "pilot=1, join_policy=wait_all",
      ),
    ],
  ])("is generated for every edge of %s", (_, body) => {
    const { scenarios, uncovered } = runWritten(body, generateScenarios(validateOrThrow(graph(body))));
    expect(scenarios.flatMap(({ failures }) => failures)).toEqual([]);
    expect(uncovered).toEqual([]);
  });
});

describe("a simulation of a for_each", () => {
  it.each([
    ["two items", sweep(PLAIN, "pilot=1"), "start find each port port join exit"],
    ["an item for each case", sweep(BY_KIND), expect.stringMatching(/^(?=.* mend )(?=.* build ).* exit$/)],
    ["a list in an item", sweep(NESTED), expect.stringMatching(/^(\w+ )*(port (\w+ )*){4}join exit$/)],
    ["nothing for the second round", sweep(SECOND_ROUND), "start find each port port join again rejoin exit"],
    [
      "nothing where a variable has the list",
      `graph [var.files="[1,2,3]"] each [shape=component, for_each=files] join [shape=tripleoctagon] start -> ${PLAIN}`,
      "start each port port port join exit",
    ],
  ])("makes up %s", async (_, body, walked) => {
    const scratch = await createScratch();
    expect(await scratch.run(body, { simulate: true, model: undefined })).toMatchObject({ status: "success", walked });
  });
});

it("saves, replays and draws a run that landed items through a queue", async () => {
  const scratch = await createScratch();
  const body = (check, list = "files") =>
    sweep(
      `${tool("port", "test $item != b; touch $item")} ${PLAIN}`,
      `land_command="${check}"`,
      "echo a; echo b; echo c",
    ).replace("context.files", list);
  const original = body("test ! -f c");
  const { runId } = await scratch.run(original);

  const scenario = scenarioFromRun(scratch.store, runId);
  expect(scenario).toMatchObject({
    stages: { each: { list: ["a", "b", "c"] } },
    items: { b: { stages: { port: { outcome: "fail" } } } },
    landings: { c: "command_fails" },
    expect: { status: "fail" },
  });
  expect(runWritten(original, [scenario]).scenarios[0].failures).toEqual([]);

  const replay = (edited) => replayRun(scratch.store, runId, { source: source(edited) }).differences[0];
  expect(replay(original)).toBeUndefined();
  expect(replay(body("make"))).toMatchObject({
    kind: "command",
    item: expect.stringMatching(/^[ac]$/),
    replayed: "make",
  });
  expect(replay(body("test ! -f c", "last_stage"))).toMatchObject({
    kind: "route",
    replayed: expect.stringContaining("has the items find"),
  });

  const drawing = toGraphviz(graph(original), { run: readRun(scratch.store, runId) });
  expect(drawing).toContain("each\\nfor each item in files\\nqueue");
  expect(drawing).toContain("port\\n1 fail, 2 success");
});

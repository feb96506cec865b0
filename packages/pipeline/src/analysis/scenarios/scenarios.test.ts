import { readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, it } from "vitest";
import { createScratch, reports, tool } from "../../../test/scratch.js";
import { graph } from "../../../test/walk.js";
import {
  checkPipeline,
  formatScenario,
  generateScenarios,
  readPipelineSource,
  replayRun,
  runScenario,
  runScenarioFile,
  scenarioFromRun,
  sourceFromText,
  toJUnit,
  validateOrThrow,
} from "../../index.js";
import { runSuite } from "./scenario-file.js";

const BODY = `${tool("test", "test -f mended || { touch mended; echo 2 failed; exit 3; }")}
  graph [goal="Mend $part", var.part="the lexer"]
  fix [prompt="Fix $part", max_retries=1] ship [shape=hexagon, label="Ship $part?"]
  start -> test
  test -> ship [condition="outcome=success"]
  test -> fix [condition="outcome=fail"]
  fix -> test
  ship -> exit [label="[Y] Yes"]
  ship -> fix [label="[N] No"]`;
const source = (body = BODY) => ({ path: "p.dot", text: graph(body), files: {}, children: {} });
const suite = (text, body = BODY) => runSuite(source(body), "p.test.toml", text, {});
const failuresOf = (scenario) =>
  runScenario(source(), { answers: { ship: "y" }, ...scenario }).failures.map(({ message }) => message);

describe("a scenario", () => {
  it("scripts visits, attempts and answers, and sees the real prompts and context", () => {
    const { scenarios, uncovered } = suite(`[[scenario]]
      vars = { part = "the parser" }
      stages.test = [{ exit_code = 3, output = "2 failed" }, "success"]
      stages.fix = [["retry", { context = { score = 7 } }]]
      answers.ship = "Y"
      [scenario.expect]
      path = ["start", "test", "fix", "test", "ship", "exit"]
      visits = { fix = 1 }
      context = { score = 7, tool.exit_code = 0 }
      in_prompt = { fix = ["Fix the parser", "2 failed", "This is attempt 2"], "ship@1" = "Ship the parser?" }
      not_in_prompt.fix = "lexer"`);
    expect(scenarios).toMatchObject([{ failures: [] }]);
    expect(uncovered).toMatchObject([{ from: "ship", to: "fix" }]);
  });

  it("says where the path left the expected one, and why", () => {
    expect(
      failuresOf({ expect: { path: ["start", "test", "fix"] } })
        .join()
        .split("\n"),
    ).toEqual([
      "The path left the expected one after test, at step 3.",
      "expected: start -> test -> [fix]",
      "actual:   start -> test -> [ship] -> exit",
      'why: test ended as success and went to ship: its condition holds: outcome=success (outcome is "success")',
      'why: the edge to fix asks for outcome=fail (outcome is "success")',
    ]);
  });

  it.each([
    [{ answers: {} }, "the run pauses: ship waits for an answer"],
    [{ stages: { test: "fail" } }, "test has failed 10 times in a row"],
    [{ stages: { test: "fail", fix: "fail" }, expect: { status: "fail", reason: "nope" } }, 'a reason with "nope"'],
    [{ finish_order: ["test"] }, "test did not run in a branch"],
    [{ expect: { visited: ["fix"] } }, "fix was not visited"],
    [{ expect: { not_visited: ["ship"] } }, "ship was visited"],
    [{ expect: { visits: { test: 2 } } }, "were 1, not 2"],
    [{ expect: { context: { part: "x" } } }, 'it is "the lexer"'],
    [{ expect: { in_prompt: { ship: "parser" } } }, "| Ship the lexer?"],
    [{ expect: { not_in_prompt: { fix: "x" } } }, "it had no prompt"],
  ])("fails for %j", (scenario, message) => {
    expect(failuresOf(scenario)).toEqual([expect.stringContaining(message)]);
  });

  it.each([
    [
      '[scenario.stages]\nfix = "fail"\ntset = "fail"',
      "5: error: The pipeline has no node `tset`. Did you mean `test`?",
    ],
    ['[scenario.expect]\npath = [\n"start",\n"fxi",\n]', "6: error: The pipeline has no node `fxi`."],
    ["[scenario.expect]\nvisted = []", "4: error: `visted` is not a key of `expect`. Did you mean `visited`?"],
    ['stages.fix = [\n"fail",\n{ lable = "x" },\n]', "5: error: `lable` is not a key of a stage's script."],
    ['stages.fix = "sucess"', "3: error: `sucess` is not an outcome of `fix`."],
    ["stages.fix = 3", "3: error: `fix` must be text in quotes, or a table, or a list."],
    ['answers.ship = "maybe"', '3: error: "maybe" does not name one of the choices'],
    ['stages.ship = "success"', "3: error: `ship` is a human gate"],
    ['goal = """\nvars.prat = 1\n"""\nvars.prat = 1', "6: error: The pipeline has no variable `prat`."],
    ["[expect]", "3: error: `expect` is outside any scenario."],
    ["name = oops", "3:8: error: This is not valid TOML"],
  ])("gives the line of a mistake in %j", (text, message) => {
    expect(() => suite(`[[scenario]]\n[[scenario]]\n${text}`)).toThrow(`p.test.toml:${message}`);
  });

  it("is reported in JUnit XML, whatever its name holds", () => {
    const xml = toJUnit([suite('[[scenario]]\nname = "<a> & \\u001b"'), { file: "q.test.toml", error: "broken" }]);
    expect(xml).toContain('<testcase name="&lt;a&gt; &amp; \uFFFD"');
    expect(xml).toMatch(/tests="1" failures="1".*<failure message="Expected the status.*errors="1"/s);
  });
});

describe("generated scenarios", () => {
  it.each([
    BODY,
    'graph [var.mode=slow] start -> a -> exit start -> b [condition="mode=fast"] b -> exit [condition="n > 2"] b -> a [condition="outcome=ship"]',
    'fan [shape=component, join_policy=first_success] j [shape=tripleoctagon] start -> fan -> {a b} -> j -> exit j -> c [condition="parallel.fan_in.best_id=b"] c -> exit',
    'a [max_visits=2] start -> a -> a a -> exit [condition="internal.node_visit_count > 3"]',
    'h [shape=hexagon, mode=freeform] d [shape=diamond] start -> h -> d -> exit d -> a [condition="human.gate.text contains go"] a -> {exit h}',
  ])("pass, and cover every edge (%#)", (body) => {
    const text = generateScenarios(validateOrThrow(graph(body)))
      .map(formatScenario)
      .join("\n");
    const { scenarios, uncovered } = suite(text, body);
    expect([scenarios.flatMap(({ failures }) => failures), uncovered]).toEqual([[], []]);
  });
});

describe("a recorded run", () => {
  it("replays without a difference, shows each edit, and becomes a scenario", async () => {
    const scratch = await createScratch({}, () => reports("success", { context_updates: { note: 'a\n"b"' } }));
    const { runId, path } = await scratch.run(BODY, { answers: { ship: ["N", "Y"] }, variables: { part: "it" } });
    const replay = async (...edit) =>
      replayRun(scratch.store, runId, { source: await sourceFromText(graph(BODY.replace(...edit))) }).differences;
    expect(replayRun(scratch.store, "last")).toEqual({ runId, stages: path.length, differences: [] });
    expect(await replay("start -> test", '// A comment.\nstart -> test [label="Go"]')).toEqual([]);
    expect(await replay("Fix $part", "Mend $part")).toMatchObject(
      [1, 2].map((visit) => ({ kind: "prompt", node: "fix", visit, replayed: expect.stringContaining("Mend it") })),
    );
    expect((await replay("exit 3", "exit 4"))[0]).toMatchObject({ kind: "command", node: "test" });
    expect((await replay("[Y] Yes", "[S] Ship"))[0]).toMatchObject({ kind: "prompt", node: "ship" });
    expect(await replay("outcome=fail", "tool.exit_code=1")).toMatchObject([
      {
        kind: "route",
        path: ["start", "test"],
        recorded: expect.stringContaining("goes to fix"),
        replayed: expect.stringContaining("the run fails"),
      },
    ]);

    const scenario = scenarioFromRun(scratch.store, runId);
    expect(scenario).toMatchObject({ vars: { part: "it" }, answers: { ship: ["N", "Y"] }, expect: { path } });
    expect(suite(formatScenario(scenario))).toMatchObject({ scenarios: [{ failures: [] }], uncovered: [] });
  });

  it("is compared by the prompt that was sent, and not by one that is built again", async () => {
    const scratch = await createScratch();
    const reword = (given) => ({
      ...given,
      nodes: given.nodes.map((node) => ({
        ...node,
        attributes: { ...node.attributes, ...(node.id === "a" && { prompt: "Rest" }) },
      })),
    });
    const { runId } = await scratch.run("a [prompt=Work] start -> a -> exit", { transforms: [{ apply: reword }] });
    expect(replayRun(scratch.store, runId).differences).toMatchObject([
      { kind: "prompt", recorded: expect.stringContaining("Rest"), replayed: expect.stringContaining("Work") },
    ]);
  });

  it.each([false, true])("with branches, threads and a pause does so too (simulated: %s)", async (simulate) => {
    const body = `graph [default_fidelity=full] fan [shape=component] h [shape=hexagon] ${tool("b", "echo hi")}
      start -> first -> second -> fan -> {a b} -> last -> h -> exit`;
    const scratch = await createScratch();
    const { runId, status } = await scratch.run(body, { simulate });
    expect(replayRun(scratch.store, runId).differences).toEqual([]);
    expect(suite(formatScenario(scenarioFromRun(scratch.store, runId)), body).scenarios).toMatchObject([
      { status, failures: [] },
    ]);
  });
});

describe("the pipelines in this repository", () => {
  const root = fileURLToPath(new URL("../../../../..", import.meta.url));
  const pipelinesIn = (folder) =>
    readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
      if (!entry.isDirectory()) return entry.name.endsWith(".dot") ? [join(folder, entry.name)] : [];
      return /^(\..*|node_modules|dist|test|fixtures)$/.test(entry.name) ? [] : pipelinesIn(join(folder, entry.name));
    });

  it.each(pipelinesIn("."))("%s passes check, and its scenarios cover every edge", async (file) => {
    const path = join(root, file);
    expect(checkPipeline(validateOrThrow(await readPipelineSource(path)))).toMatchObject({
      findings: [],
      complete: true,
    });
    const { scenarios, uncovered } = await runScenarioFile(path);
    expect([scenarios.flatMap(({ failures }) => failures), uncovered]).toEqual([[], []]);
  });
});

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { graph } from "../../../test/walk.js";
import {
  checkPipeline,
  generateScenarios,
  preparePipeline,
  readPipelineSource,
  runScenario,
  validateOrThrow,
} from "../../index.js";
import { explore, SEARCH_LIMITS } from "./explore.js";

const check = (body) => checkPipeline(validateOrThrow(graph(body)));
const on = (condition) => `[condition="${condition}"]`;
const command = (id, text = "make") => `${id} [shape=parallelogram, tool_command="${text}"]`;
const gated = (...ids) => ids.map((id) => `${id} [goal_gate=true]`).join(" ");
const fan = (settings = "") =>
  `fan [shape=component ${settings}] join [shape=tripleoctagon] start -> fan -> {a b} -> join`;

describe("checkPipeline", () => {
  it.each([
    [
      "a way round a gate",
      'g [goal_gate=true] start -> a -> g -> exit a -> exit [label="Skip"]',
      "gate_bypassed: start a exit",
    ],
    [
      "a gate that a race cancels",
      `${fan("join_policy=first_success")} b [goal_gate=true] join -> exit`,
      "gate_bypassed: start fan a b join exit",
    ],
    [
      "a variable that skips a gate",
      `graph [var.fast=no] g [goal_gate=true] start -> g -> exit start -> exit ${on("fast=yes")}`,
      "gate_bypassed: start exit",
    ],
    ["on_failure=continue", "a [on_failure=continue] start -> a -> exit", "failure_ignored: start a exit"],
    [
      "a condition blind to failure",
      `start -> a -> exit a -> b ${on("context.ready")} b -> exit`,
      "failure_ignored: start a b exit",
    ],
    ["a lost branch", `${fan("join_policy=wait_all")} join -> exit`, "failure_ignored: start fan a b join exit"],
    [
      "a gap between conditions",
      `a [goal_gate=true] start -> a a -> exit ${on("n > 4")} a -> exit ${on("n < 4 || !n")}`,
      "no_route: start a",
    ],
    ["a misspelt outcome", `start -> a -> exit a -> b ${on("outcome=sucess")} b -> exit`, "dead_edge: start a"],
    [
      "a shadowed condition",
      `a [goal_gate=true] start -> a -> exit a -> exit [condition="n > 1", weight=1] a -> exit ${on("n > 2")}`,
      "dead_edge: start a",
    ],
    ["a key that nothing sets", `start -> exit start -> a ${on("mode=fast")} a -> exit`, "dead_edge: start"],
    [
      "a failure that a branch walks past, though a gate follows",
      `${fan("join_policy=all_success")} a -> c [weight=1] c -> join a [on_failure=continue] g [goal_gate=true] join -> g -> exit`,
      "failure_ignored: start fan a b c join g exit",
    ],
    [
      "a way round a gate that only a conflict takes",
      `${fan("workspace=merge")} ${gated("a", "b", "g")} join -> g -> exit join -> n ${on("outcome=fail")} n -> exit`,
      "gate_bypassed: start fan a b join n exit",
    ],
    [
      "a way round a gate that only a judge's refusal takes",
      `${fan()} join [prompt="Pick"] ${gated("a", "b", "g")} join -> g -> exit join -> n ${on("outcome=fail")} n -> exit`,
      "gate_bypassed: start fan a b join n exit",
    ],
    [
      "words that a command has only inside others",
      `${command("t", "./bypass --fail")} start -> t t -> exit ${on("tool.output=pass")} t -> exit ${on("tool.output=fail")}`,
      "no_route: start t",
    ],
    [
      "a trap in a branch",
      `${fan("join_policy=all_success")} a -> c [label="More"] c -> d -> c join -> exit`,
      "no_exit: start fan a b c",
    ],
    ["a trap", 'start -> a -> exit a -> b [label="More"] b -> c -> b', "no_exit: start a b"],
    [
      "a gate that is never run again",
      `g [goal_gate=true, retry_target=b] start -> g -> b -> exit`,
      "no_exit: start g b",
    ],
  ])("finds %s", (_, body, finding) => {
    const { ok, complete, findings } = check(body);
    expect([ok, complete, findings.map(({ rule, path }) => `${rule}: ${path.join(" ")}`)]).toEqual([
      false,
      true,
      [finding],
    ]);
  });

  it.each([
    ["a failure with an edge", `start -> a -> exit a -> b ${on("outcome=fail")} b -> exit`],
    [
      "a failure that a diamond routes",
      `d [shape=diamond] start -> a -> d -> b -> exit d -> exit ${on("outcome=success")}`,
    ],
    [
      "exit codes",
      `${command("t")} start -> t t -> exit ${on("tool.exit_code=0")} t -> b ${on("tool.exit_code!=0")} b -> exit`,
    ],
    [
      "a command that prints one of two words",
      `${command("t", "make && echo yes || echo no")} start -> t t -> exit ${on("tool.output=yes")} t -> exit ${on("tool.output=no")}`,
    ],
    [
      "a command that succeeds with one of two words",
      `${command("t", "make && echo yes || echo no")} start -> t t -> exit ${on("outcome=success && tool.output=yes")} t -> exit ${on("outcome=success && tool.output=no")}`,
    ],
    [
      "a branch lost inside one that must succeed",
      `fan [shape=component, join_policy=all_success] inner [shape=component] node [shape=tripleoctagon] join meet
       node [shape=parallelogram, tool_command=make]
       start -> fan -> {inner c} inner -> {a b} -> meet {meet c} -> join -> exit`,
    ],
    [
      "a loop in a branch that has a way out",
      `${fan("join_policy=all_success")} a -> c ${on("outcome=fail")} c -> a join -> exit`,
    ],
    [
      "a race inside a branch",
      `fan [shape=component, join_policy=all_success] race [shape=component, join_policy=first_success]
       start -> fan -> {a b} a -> race -> {c d} -> won {won b} -> join -> exit`,
    ],
    [
      "an answer that is tested later",
      `h [shape=hexagon] w [goal_gate=true] start -> h h -> w [label="A"] h -> w [label="B"] w -> exit ${on("human.gate.selected=A")} w -> exit ${on("human.gate.selected=B")}`,
    ],
    ["branches that must all succeed", `${fan("join_policy=all_success")} join -> exit`],
    ["a lost branch with an edge", `${fan()} join -> exit join -> c ${on("outcome=partial_success")} c -> exit`],
    ["a lost opinion before a gate", `${fan()} g [goal_gate=true] join -> g -> exit`],
    [
      "a gate that is only a remedy",
      `node [goal_gate=true] start -> a -> exit a -> fix ${on("outcome=fail")} fix -> a`,
    ],
    [
      "twenty keys in one condition",
      `a [goal_gate=true] start -> a -> exit a -> exit ${on(Array.from({ length: 20 }, (_, n) => `key${n}`).join(" && "))}`,
    ],
  ])("finds nothing wrong with %s", (_, body) => {
    expect(check(body)).toMatchObject({ ok: true, complete: true, findings: [] });
  });

  it.each([
    [
      "",
      `start -> a -> t -> exit t -> a ${on("outcome=fail")}`,
      { kind: "failures_in_a_row", node: "t", visits: 10 },
      11,
    ],
    [
      "t [max_visits=3]",
      `start -> a -> t -> exit t -> a ${on("outcome=fail")}`,
      { kind: "max_visits", node: "t", visits: 3 },
      4,
    ],
    [
      "",
      `start -> a -> t -> a t -> exit ${on("internal.node_visit_count >= 4")}`,
      { kind: "condition", node: "t", visits: 4 },
      5,
    ],
    [
      "",
      `start -> a -> t -> exit t -> a ${on("tool.output=more")}`,
      { kind: "max_visits", node: "a", visits: 100 },
      100,
    ],
  ])("names the bound that ends a loop (%#)", (more, body, bound, mostLlmStages) => {
    expect(check(`${command("t")} ${more} ${body}`)).toMatchObject({
      loops: [{ nodes: ["a", "t"], bound }],
      mostLlmStages,
    });
  });

  it.each([
    ["a conflict", "workspace=merge", ""],
    ["a judge's refusal", "", 'join [prompt="Pick"]'],
  ])("lets a scenario be made of %s", (_, settings, judge) => {
    const source = graph(`${fan(`join_policy=first_success ${settings}`)} ${judge} join -> exit
      join -> mend ${on("outcome=fail && parallel.fan_in.best_outcome=success")} mend -> exit`);
    const results = generateScenarios(validateOrThrow(source)).map((scenario) => runScenario(source, scenario));
    expect(results.flatMap(({ failures }) => failures)).toEqual([]);
    expect(results.flatMap(({ path }) => path)).toContain("mend");
  });

  it("counts each branch and each retry, but only the longer of two ways", () => {
    const body = `${fan()} a [max_retries=2] join -> c c -> d [label="Long"] c -> f [label="Short"] d -> e -> exit f -> exit`;
    expect(check(body)).toMatchObject({ loops: [], mostLlmStages: 5, mostLlmAttempts: 7 });
  });

  it("proves a chain of forty gates, whose unsatisfied sets could never be listed", () => {
    const gates = Array.from({ length: 40 }, (_, n) => `g${n}`);
    const body = `${gates.map((id) => `${id} [goal_gate=true, retry_target=${id}]`).join(" ")} start -> ${gates.join(" -> ")} -> exit`;
    expect(check(body)).toMatchObject({ ok: true, complete: true });
  });

  it("claims no proof, and no dead edge, when it stops early", () => {
    const pipeline = validateOrThrow(graph(`start -> a -> a a -> exit ${on("internal.node_visit_count > 500")}`));
    expect(explore(pipeline, { ...SEARCH_LIMITS, steps: 100 })).toMatchObject({ complete: false, findings: [] });
    expect(explore(pipeline)).toMatchObject({ complete: true });
  });

  const data = process.env.ATTRACTOR_TEST_DATA;
  it.runIf(data)(
    "finishes other runners' pipelines, and covers the live edges of every tenth",
    { timeout: 120_000 },
    async () => {
      const rows = readFileSync(join(data, "pipelines/SOURCES.tsv"), "utf8").trim().split("\n").slice(1);
      for (const [index, [file]] of rows.map((row) => row.split("\t")).entries()) {
        const source = await readPipelineSource(join(data, "pipelines", file));
        const { pipeline } = preparePipeline(source);
        if (!pipeline) continue;
        const { complete, evidence } = explore(pipeline);
        expect.soft({ file, complete }).toEqual({ file, complete: true });
        if (index % 10 > 0) continue;
        const results = generateScenarios(pipeline).map((scenario) => runScenario(source, scenario));
        const covered = new Set(results.flatMap(({ edges }) => edges));
        const missed = [...evidence.possible].flatMap(({ edges }) => edges).filter((edge) => !covered.has(edge));
        const failures = results.flatMap((result) => result.failures);
        expect.soft({ file, missed, failures }).toEqual({ file, missed: [], failures: [] });
      }
    },
  );
});

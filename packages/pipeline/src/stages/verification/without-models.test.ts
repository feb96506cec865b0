import { describe, expect, it } from "vitest";
import { diagnosticsOf, nodeWith } from "../../../test/check.js";
import { createScratch, reports } from "../../../test/scratch.js";
import { createVerifying, writes } from "../../../test/verifying.js";
import { graph } from "../../../test/walk.js";
import {
  checkPipeline,
  generateScenarios,
  replayRun,
  runScenario,
  scenarioFromRun,
  sourceFromText,
  validateOrThrow,
} from "../../index.js";
import { jsonInReply } from "../text/json-in-reply.js";
import { confidenceOf } from "./confidence.js";

describe("the attributes", () => {
  const schema = (text) => `verify_schema=${JSON.stringify(text)}`;

  it("are read into typed fields", () => {
    expect(nodeWith('verify_files="a, b/*.{x,y}", verify_criteria=c, verify_votes=1').verification).toMatchObject({
      files: ["a", "b/*.{x,y}"],
      votes: 1,
      onUnverified: "fail",
    });
  });

  it("refuse a file of criteria that is empty, which would check nothing", async () => {
    const s = await createScratch({ "criteria.md": "\n" });
    await expect(s.run('a [verify_criteria="@criteria.md"] start -> a -> exit')).rejects.toThrow(/it is empty/);
  });

  it.each(['verify_files="$x"', 'verify_files="$x, $x"', 'verify_command="\\"$x\\""', 'verify_criteria="$x"'])(
    "refuse %s when the variable is empty",
    (check) => {
      const source = graph(`vars=x a [prompt=p, ${check}] start -> a -> exit`);
      const prepare = (x) => () => validateOrThrow(source, { purpose: "run", variables: { x } });
      expect(prepare("")).toThrow(/comes to nothing/);
      expect(prepare("y")).not.toThrow();
    },
  );

  it("fail a stage whose criteria turn out empty, before its model is paid", async () => {
    const s = await createScratch();
    const result = await s.run('a [verify_criteria="$response.start"] start -> a -> exit');
    expect([result.reason, s.client.requests]).toEqual([expect.stringContaining("verify_criteria are empty"), []]);
  });

  it.each([
    [schema("{type: object}"), /is not JSON/],
    [schema('{"properties": {"n": {"type": "int"}}}'), /properties.n.type: must be one of/],
    [schema('{"items": {"$ref": "#/$defs/gone"}}'), /must point into this schema/],
    ['verify_schema="@gone.json"', /Cannot read gone.json/],
    ["verify_criteria=c, verify_votes=1000", /up to 15/],
    ["verify_command=true, verify_votes=3", /has no verify_criteria/],
    ["verify_command=true, on_unverified=pass", /cannot be "pass"/],
    ["shape=parallelogram, tool_command=true, verify_files=x", /does not use verify_files/],
    ["shape=hexagon, auto_approve_confidence=80", /at most 1/],
    ["shape=hexagon, auto_approve_confidence=true", /will always ask/],
  ])("get a diagnostic for %s", (attributes, message) => {
    expect(
      diagnosticsOf(`a [prompt=p, ${attributes}] start -> a -> exit`).map((found) => found.message),
    ).toContainEqual(expect.stringMatching(message));
  });
});

it.each([
  [{}, ["deterministic"], undefined, 0, 0.2],
  [{ command: "c" }, ["deterministic"], undefined, 0, 0.6],
  [{}, ["judge"], undefined, 0, 0.5],
  [{ command: "c" }, ["deterministic", "judge"], undefined, 1, 0.72],
  [{ command: "c" }, ["deterministic", "judge", "vote"], { passed: 3, total: 3 }, 0, 0.9],
  [{ command: "c" }, ["deterministic", "judge", "vote"], { passed: 2, total: 3 }, 0, 0.6],
])("gives the documented confidence for %j, %j, %j, %i", (checks, tiers, votes, retries, confidence) => {
  expect(confidenceOf(checks, { tiers, votes, retries })).toBe(confidence);
});

it.each([
  ['Here: {"a": [1]}\noutcome=success', '{"a": [1]}'],
  ["```json\n[1]\n```\nOr rather:\n```\n[2]\n```", "[2]"],
  ['[{"a": 1}', undefined],
])("finds the JSON in %j", (reply, json) => expect(jsonInReply(reply)).toBe(json));

describe("a pipeline with a verified stage", () => {
  const BODY = `a [prompt=Work, verify_files=out, verify_retries=0] g [shape=hexagon, auto_approve_confidence=0.2]
    b [prompt=Polish] c [prompt=Mend] start -> a  a -> c [condition="outcome=fail"] {b c} -> exit
    a -> b [condition="outcome=success && verification.confidence<0.1"] a -> g  g -> exit [label=Yes]`;
  const source = (body = BODY) => sourceFromText(graph(body));

  it("is checked with only the values that verification can leave", () => {
    const findings = (body) => checkPipeline(validateOrThrow(graph(body))).findings.map(({ rule }) => rule);
    expect(findings(BODY)).not.toContain("dead_edge");
    expect(findings(BODY.replace("<0.1", ">80"))).toContain("dead_edge");
    expect(findings(BODY.replace("confidence<0.1", "status=failed"))).toContain("dead_edge");
  });

  it("has its rounds and judges counted", () => {
    const body = `a [verify_criteria=c, verify_retries=1, verify_votes=3, escalation_model=m, max_retries=0]
      b [type=verify, verify_criteria=c] start -> a -> b -> exit`;
    expect(checkPipeline(validateOrThrow(graph(body)))).toMatchObject({
      mostLlmStages: 1,
      mostLlmAttempts: 4,
      mostJudges: 17,
    });
  });

  it("has scenarios for all its edges, in which a gate may pass by itself", async () => {
    const scenarios = generateScenarios(validateOrThrow(graph(BODY)));
    const byItself = { name: "n", expect: { path: ["start", "a", "g", "exit"], status: "success" } };
    const asks = {
      name: "n",
      stages: { a: { context: { verification: { confidence: 0.15 } } } },
      expect: { status: "paused" },
    };
    expect(scenarios.length).toBe(3);
    for (const scenario of [...scenarios, byItself, asks])
      expect(runScenario(await source(), scenario)).toMatchObject({ failures: [] });
  });

  it("is simulated without a check being run", async () => {
    const s = await createScratch();
    const body = 'a [verify_command="touch ran"] start -> a  a -> exit [condition="verification.status=passed"]';
    expect([(await s.run(body, { simulate: true })).status, s.has("ran")]).toEqual(["success", false]);
  });

  it.each([
    [[writes("out", ""), reports("success")], "start a g exit"],
    [[reports("success")], "start a c exit"],
  ])("replays as it ran, and a changed check is pointed out", async (worker, walked) => {
    const s = await createVerifying({ worker });
    const run = await s.run(BODY);
    expect([run.walked, replayRun(s.store, run.runId).differences]).toEqual([walked, []]);
    expect(runScenario(await source(), scenarioFromRun(s.store, run.runId))).toMatchObject({ failures: [] });
    const { differences } = replayRun(s.store, run.runId, { source: await source(BODY.replace("=out", "=other")) });
    expect(differences.map(({ kind }) => kind)).toEqual(["command", "prompt"]);
  });
});

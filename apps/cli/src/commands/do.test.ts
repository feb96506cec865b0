import { once } from "node:events";
import { createServer } from "node:http";
import { probeSandbox } from "@attractor/agent";
import { startScriptedServer } from "@attractor/llm/testing";
import { describe, expect, it, onTestFinished } from "vitest";
import { DIAMOND, goalModel, shell, submits, subtask } from "../../../../packages/pipeline/test/goal-model.js";
import { until } from "../../../../packages/pipeline/test/scratch.js";
import { createScratch } from "../../test/scratch.js";

const FLAGS = ["--model", "claude-haiku-4-5", "--permissions", "full", "--sandbox", "off"];

async function createGoal(parts) {
  const scratch = createScratch();
  const model = goalModel(parts);
  const server = await startScriptedServer(model.script);
  onTestFinished(server.close);
  Object.assign(scratch.env, server.env);
  return { ...scratch, ...model };
}

describe("attractor do", () => {
  it("pauses for approval, survives kill -9 in a parallel step, and shows its subtasks", async () => {
    let killed = false;
    const goal = await createGoal({
      planner: [submits(DIAMOND)],
      right: ({ turn }) => (turn === 1 && !killed ? new Promise(() => {}) : undefined),
    });
    const paused = await goal.run("do", "Write the files", "--no-memory", ...FLAGS);
    expect(paused.code).toBe(3);
    expect(paused.stderr).toMatch(/plan 1: base → left \+ right → top\n.*Must pass: grep -q done top\.txt/s);

    const { child, output, done } = goal.start(["resume", "last", "--answer", "approve=yes"]);
    await until(() => output.stderr.includes("│ ✓ left") && goal.requestsOf("right").length === 2);
    child.kill("SIGKILL");
    await done;
    killed = true;
    const { code, lines } = await goal.run("resume", "last", "--json");
    expect([code, lines.at(-1).path.join(" ")]).toEqual([0, "start plan approve work exit"]);

    const asked = goal.asked.map(({ role, turn }) => `${role} ${turn}`);
    // The one request that was in flight had no reply.
    expect(asked.filter((request, index) => asked.indexOf(request) < index)).toEqual(["right 1"]);
    expect(DIAMOND.map(({ id }) => goal.read(`${id}.txt`))).toEqual(Array(4).fill("done\n"));

    const [status, graph] = await Promise.all([goal.run("status"), goal.run("graph", "last", "--format", "dot")]);
    expect(status.stdout).toMatch(/Plan: +base → left \+ right → top\n.*\nwork +success.*\n│ +right +success/s);
    expect(graph.stdout).toMatch(/"fork_2" -> "right"/);
  });

  it("tries a plan's checks before it asks, where they can change nothing", async ({ skip }) => {
    if (!(await probeSandbox("os", process.env)).available) skip();
    const checkedBy = (command) => submits([subtask("a", [], { acceptance: { command } })]);
    const goal = await createGoal({
      planner: [checkedBy("npm test"), checkedBy("echo gone > notes.txt; touch litter; grep -q done a.txt")],
    });
    goal.write("package.json", JSON.stringify({ scripts: { test: "no-such-runner" } }));
    goal.write("notes.txt", "mine");
    const { code } = await goal.run("do", "Write the files", "--model", "claude-haiku-4-5");

    expect(code).toBe(3);
    expect(goal.asked.map(({ role }) => role)).toEqual(["planner", "planner"]);
    expect(goal.asked[1].text).toContain("cannot run, as no-such-runner is not installed");
    expect(goal.read("notes.txt")).toBe("mine");
    expect(() => goal.read("litter")).toThrow("ENOENT");
  });

  it("sends back a check whose program npx would have to download", async ({ skip }) => {
    if (!(await probeSandbox("os", process.env)).available) skip();
    const checkedBy = (command) => submits([subtask("a", [], { acceptance: { command } })]);
    const goal = await createGoal({ planner: [checkedBy("npx @no-such/runner"), checkedBy("test -f a.txt")] });
    expect((await goal.run("do", "Write a", "--model", "claude-haiku-4-5")).code).toBe(3);
    expect(goal.asked[1].text).toContain("cannot run, as @no-such/runner is not installed");
  });

  it("tries a check with no network, though the run may use it", async ({ skip }) => {
    if (!(await probeSandbox("os", process.env)).available) skip();
    const requests = [];
    const server = createServer((request, response) => response.end(String(requests.push(request.url))));
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => server.close());
    const command = `node -e 'fetch("http://127.0.0.1:${server.address().port}/check")'`;
    const goal = await createGoal({ planner: [submits([subtask("a", [], { acceptance: { command } })])] });

    expect((await goal.run("do", "Write a", "--allow-network", "--model", "claude-haiku-4-5")).code).toBe(3);
    expect(requests).toEqual([]);
    expect((await goal.run("resume", "last", "--answer", "approve=yes")).code).toBe(0);
    expect(requests).toEqual(["/check"]);
  });

  it("puts back a test that a subtask has gutted, and asks when the planner then sees no way", async ({ skip }) => {
    if (!(await probeSandbox("os", process.env)).available) skip();
    const test = 'require("node:assert").equal(require("./sum.js")(1, 2), 3);\n';
    const goal = await createGoal({
      planner: [
        submits([subtask("fix", [], { acceptance: { command: "node --test" } })]),
        submits([], { blocked: "Nobody can add." }),
      ],
      fix: [shell("echo > sum.test.js")],
    });
    goal.write("sum.js", "module.exports = (a, b) => a - b;\n");
    goal.write("sum.test.js", test);
    const { code, stderr } = await goal.run("do", "Mend sum", "--yes", "--model", "claude-haiku-4-5");

    expect(code).toBe(3);
    expect(stderr).toMatch(/changed protected files.*sum\.test\.js.*Nobody can add/s);
    expect(goal.read("sum.test.js")).toBe(test);
    expect(goal.requestsOf("judge")).toEqual([]);
  });

  it("recalls in a second run what the first one learned, and saves a plan", async () => {
    const lesson = { kind: "discovery", text: "The greeting files must end in a newline." };
    const goal = await createGoal({
      planner: () => submits([subtask("hello")]),
      extractor: () => JSON.stringify({ entries: [lesson] }),
    });
    expect((await goal.run("do", "Write a greeting", "--yes", ...FLAGS)).code).toBe(0);
    const second = await goal.run("do", "Write another greeting", "--plan-only", "-o", "plan.dot", ...FLAGS);
    expect(goal.requestsOf("planner").map(({ text }) => text.includes(lesson.text))).toEqual([false, true]);
    expect([second.code, second.stderr]).toEqual([0, expect.stringContaining("attractor run plan.dot")]);
    expect(goal.read("plan.dot")).toMatch(/^digraph Plan \{\n {2}goal="Write another greeting"\n {2}memory=true/);
  });
});

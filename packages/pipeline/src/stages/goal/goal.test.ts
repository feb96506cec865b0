import { readdirSync } from "node:fs";
import { join } from "node:path";
import { probeSandbox } from "@attractor/agent";
import { Client } from "@attractor/llm";
import { startScriptedServer } from "@attractor/llm/testing";
import { describe, expect, it, onTestFinished } from "vitest";
import { DIAMOND, goalModel, judges, shell, submits, subtask } from "../../../test/goal-model.js";
import { calls, createScratch, done, reports, tool, until } from "../../../test/scratch.js";
import {
  cancelRun,
  diffRun,
  forkRun,
  QueueInterviewer,
  RecordingInterviewer,
  readPipelineSource,
  readRun,
  resumeRun,
  runPipeline,
  startGoal,
  steerRun,
} from "../../index.js";

const JUDGED = { verification: { retries: 0 } };

/** A workspace, and a provider on loopback that plays these parts. Judges cost git processes, so a test asks for them. */
async function createGoal(parts, files = {}) {
  const scratch = await createScratch(files);
  const model = goalModel(parts);
  const server = await startScriptedServer(model.script);
  onTestFinished(server.close);
  const services = { store: scratch.store, client: Client.fromEnv(server.env), onEvent: (e) => scratch.events.push(e) };
  const settings = {
    ...{ ...services, cwd: scratch.cwd, model: "claude-haiku-4-5", permissions: "full", sandbox: "off" },
    ...{ autoApprove: true, memory: false, snapshots: false, verification: { retries: 0, tiers: ["deterministic"] } },
  };
  const start = (options = {}, goal = "Write the files") => startGoal(goal, { ...settings, ...options });
  return {
    ...{ ...scratch, ...model, settings, start, env: server.env },
    run: async (options, goal) => (await start(options, goal)).result,
    resume: async ({ runId }, options) => (await resumeRun(runId, { ...services, ...options })).result,
    fork: async ({ runId }, options) => (await forkRun(runId, { ...services, ...options })).result,
    plans: () => scratch.eventsOf("plan_made").map(({ plan }) => plan),
  };
}

describe("a goal", () => {
  it("is reached through a diamond of dependencies, whose middle runs at once in copies of the workspace", async () => {
    const meets =
      (own, other) =>
      async ({ turn }) => {
        await until(() => goal.requestsOf(other).length > 0);
        return turn === 0 ? shell(`test -f base.txt && test ! -f ${other}.txt && echo done > ${own}.txt`) : undefined;
      };
    const goal = await createGoal(
      {
        planner: [calls("read_file", { file_path: "README" }), submits(DIAMOND)],
        left: meets("left", "right"),
        right: meets("right", "left"),
        top: [shell("cat left.txt right.txt > top.txt")],
      },
      { README: "Keep it simple." },
    );
    const result = await goal.run({ ...JUDGED, snapshots: true });

    expect([result.status, result.path.join(" ")]).toEqual(["success", "start plan approve work exit"]);
    expect(goal.read("top.txt")).toBe("done\ndone\n");
    const [, planner] = goal.requestsOf("planner");
    expect(planner.text).toContain("Keep it simple.");
    expect(planner.request.tools.map(({ name }) => name).join()).not.toMatch(/shell|write|edit|patch/);
    expect(goal.requestsOf("top")[0].text).toMatch(/goal: Write the files.*\[done\] right.*\[YOURS\] top/s);
    expect(goal.requestsOf("judge")[0].text).toMatch(/goal is met: Write the files.*b\/base\.txt.*b\/top\.txt/s);

    const { plan, stages } = readRun(goal.store, result.runId);
    const work = stages.find(({ node }) => node === "work");
    expect(plan).toMatchObject({ number: 1, steps: [["base"], ["left", "right"], ["top"]], runId: work.journalId });
    expect(work.childStages.map(({ node }) => node)).toEqual(expect.arrayContaining(["left", "right", "check_goal"]));
    expect((await diffRun(goal.store, result.runId, "left")).paths).toEqual(["left.txt"]);
  });

  it("sends a small model's cyclic and malformed plans back with the reason, and takes one written as text", async () => {
    const goal = await createGoal({
      planner: [
        submits([subtask("a", ["b"]), subtask("b", ["a"])]),
        submits([{ id: "a" }]),
        `Here it is:\n\`\`\`json\n${JSON.stringify({ subtasks: [subtask("a")] })}\n\`\`\``,
      ],
    });
    await goal.run({ provider: "ollama", model: "qwen2.5-coder:7b", autoApprove: false });
    expect(goal.requestsOf("planner")[0].text).toContain("Plan at most four subtasks");
    expect(goal.plans()[0].dot).toMatch(/max_turns=60.*Code in a reply changes nothing/s);
    expect(
      JSON.stringify(goal.requestsOf("planner")[0].request.tools.find(({ name }) => name === "submit_plan")),
    ).not.toMatch(/anyOf|maxLength/);
    expect(goal.requestsOf("planner")[2].text).toMatch(
      /cycle: a depends on b, which depends on a.*subtasks\[0\]\.task/s,
    );
  });

  it("asks again for a plan that was cut off, and takes one that is printed as a call", async () => {
    const printed = JSON.stringify({ name: "submit_plan", arguments: { subtasks: [subtask("a")] } });
    const goal = await createGoal({
      planner: [{ text: '{"subtasks": [{"id', finishReason: "length" }, printed, printed],
    });
    expect((await goal.run({ autoApprove: false })).pauses).toMatchObject([{ node: "approve" }]);
    expect(goal.requestsOf("planner")[1].text).toMatch(/cut off.*keep the plan short/);
  });

  it("fails after four plans that cannot be used, or when the planner sees no way", async () => {
    const stubborn = await createGoal({ planner: () => submits([subtask("a", ["a"])]) });
    expect(await stubborn.run()).toMatchObject({ status: "fail", reason: expect.stringMatching(/4 tries.*cycle/s) });
    expect(stubborn.asked).toHaveLength(4);

    const blocked = await createGoal({ planner: [submits([], { blocked: "There is no such service." })] });
    expect(await blocked.run()).toMatchObject({ status: "fail", reason: expect.stringMatching(/no such service\.$/) });
  });

  it("starts nothing if any part of the run would lack its model", async () => {
    const goal = await createGoal({});
    const { ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL } = goal.env;
    const client = Client.fromEnv({ ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL });
    await expect(goal.run({ ...JUDGED, client, roles: { verifier: "gpt-5.2" } })).rejects.toThrow(
      /the judge of each subtask/,
    );
    await expect(goal.run({}, " ")).rejects.toThrow("The goal is empty");
    await expect(goal.run({ planFile: join(goal.cwd, "no/plan.dot") })).rejects.toThrow("there is no folder");
    expect(goal.asked).toEqual([]);
  });

  it("can be planned alone, into a pipeline that runs", async () => {
    const goal = await createGoal({ planner: [submits([subtask("Start")])] });
    const planFile = join(goal.root, "plan.dot");
    expect((await goal.run({ planFile, autoApprove: false })).path).toEqual(["start", "plan", "exit"]);
    expect(readdirSync(goal.cwd)).toEqual([]);

    goal.write("Start.txt", "done");
    const { status, path } = await runPipeline(await readPipelineSource(planFile), goal.settings);
    expect([status, path]).toEqual(["success", ["start", "task_start", "check_goal", "exit"]]);
  });
});

describe("a plan's approval", () => {
  it("waits for a person, who sees all of it, and who may send it back and decline it", async () => {
    const long = subtask("first", [], { task: "Again.\n".repeat(800) });
    const goal = await createGoal({ planner: [submits([long, subtask("second")]), submits([subtask("second")])] });
    const paused = await goal.run({ autoApprove: false });
    expect(paused.pauses).toMatchObject([{ cause: "question", node: "approve" }]);

    const interviewer = new RecordingInterviewer(new QueueInterviewer(["c", "Leave the first out", "no"]));
    expect((await goal.resume(paused, { interviewer })).status).toBe("fail");
    expect(interviewer.recordings[0].question).toMatchObject({ wholeDetails: true, details: goal.plans()[0].text });
    expect(goal.plans()[0].text).toMatch(/^Step 1, in parallel\n {2}first.*Must pass: grep -q done first\.txt/s);
    expect(goal.requestsOf("planner")[1].text).toMatch(/sent back.*"id":"first".*Leave the first out/s);
    expect(goal.asked.map(({ role }) => role)).toEqual(["planner", "planner"]);
  });
});

describe("a false claim of success", () => {
  it("goes back to its subtask with the evidence", async () => {
    const goal = await createGoal({
      planner: [submits([subtask("a")])],
      a: [reports("success"), shell("echo done > a.txt")],
    });
    expect((await goal.run({ verification: { retries: 1, tiers: ["deterministic"] } })).status).toBe("success");
    expect(goal.requestsOf("a")[1].text).toMatch(/did not pass.*a\.txt: No such file/s);
  });

  it("is put to a person when it outlasts the replans, who may have more, with advice, or stop", async () => {
    const goal = await createGoal({
      planner: ({ count }) => submits(count === 0 ? [subtask("kept"), subtask("a", ["kept"])] : [subtask("a")]),
      a: () => done("All done!"),
    });
    const first = await goal.run({ maxReplans: 1 });
    expect([first.status, first.path.join(" ")]).toEqual(["paused", "start plan approve work plan approve work stuck"]);
    expect(readRun(goal.store, first.runId).questions[0].details).toMatch(/a failed: its work did not pass/);

    const second = await goal.resume(first, { answers: { stuck: ["replan", "change"] } });
    expect(second.pauses).toMatchObject([{ cause: "question", node: "comment" }]);
    const last = await goal.resume(first, { answers: { comment: "Try harder.", stuck: "stop" } });
    expect([last.status, goal.plans().length, goal.read("kept.txt")]).toEqual(["fail", 4, "done\n"]);
    expect(goal.requestsOf("planner")[3].text).toMatch(/## Finished.*kept.*Try harder\.\s+Plan the rest/s);
  });

  it("is caught at the end if a later subtask broke an earlier one, or the goal is not met", async () => {
    const goal = await createGoal({
      planner: [
        submits([subtask("a"), subtask("b", ["a"])], { acceptance: { criteria: "It is tidy." } }),
        submits([subtask("mend")], { acceptance: { criteria: "Anything goes." } }),
      ],
      b: [shell("rm a.txt; echo done > b.txt")],
      mend: [shell("echo done | tee a.txt mend.txt")],
      judge: [judges("fail", "It is a mess.")],
    });
    const { status, failures } = await goal.run({ ...JUDGED, maxReplans: 1, answers: { stuck: "stop" } });
    expect(goal.requestsOf("planner")[1].text).toMatch(/recheck_a failed.*a\.txt: No such file/s);
    expect([status, failures[0].reason]).toEqual(["fail", expect.stringMatching(/check_goal failed.*It is a mess/s)]);
    expect(goal.requestsOf("judge")[0].text).toContain("It is tidy.");
    expect(goal.plans()[1].dot).not.toContain("Anything goes.");
  });
});

describe("a goal's tests", () => {
  const CHECK = "grep -q done b.txt\n";
  const checkedBy = (file, more) => ({ acceptance: { command: `sh ${file}` }, ...more });
  const blocked = submits([], { blocked: "It cannot be done." });

  it.each(["test/b.sh", "check.sh"])("cannot be gutted by a later subtask than wrote them: %s", async (file) => {
    const goal = await createGoal({
      planner: [
        submits([subtask("a", [], { acceptance: { files: [file] } }), subtask("b", ["a"], checkedBy(file))]),
        blocked,
      ],
      a: [shell(`mkdir -p test; printf '${CHECK}' > ${file}`)],
      b: [shell(`echo true > ${file}`)],
    });
    expect((await goal.run()).pauses).toMatchObject([{ node: "stuck" }]);
    expect(goal.requestsOf("planner")[1].text).toMatch(/## Finished[^#]*\ba\b.*b failed: it changed protected files/s);
    expect(goal.read(file)).toBe(CHECK);
  });

  it.each(["test/sum.js", "sum.test.js", "test.js"])("may gain a case, though a check names them: %s", async (file) => {
    const old = 'const test = require("node:test");\ntest("old", () => {});\n';
    const goal = await createGoal(
      {
        planner: [submits([subtask("a", [], { acceptance: { command: `grep -q new ${file}` } })]), blocked],
        a: [shell(`echo 'test("new", () => {});' >> ${file}`)],
      },
      { [file]: old },
    );
    expect((await goal.run()).status).toBe("success");
    expect(goal.read(file)).toBe(`${old}test("new", () => {});\n`);
  });

  it("cannot be gutted in a parallel step, nor in a later plan", async () => {
    const guts = () => shell("echo true > test/b.sh");
    const goal = await createGoal(
      {
        planner: [
          submits([subtask("a"), subtask("b", [], checkedBy("test/b.sh"))]),
          submits([subtask("b", [], checkedBy("test/b.sh"))]),
          blocked,
        ],
        a: [shell(`echo done > a.txt; printf '${CHECK}' > test/a.sh`)],
        b: ({ turn, count }) =>
          turn > 0 ? undefined : count === 0 ? guts() : shell("echo done > b.txt; rm test/a.sh"),
      },
      { "test/b.sh": CHECK },
    );
    expect((await goal.run()).pauses).toMatchObject([{ node: "stuck" }]);
    expect(goal.requestsOf("planner")[1].text).toMatch(/b failed: it changed protected files.*test\/b\.sh/);
    expect(goal.requestsOf("planner")[2].text).toMatch(/b failed: it changed protected files.*test\/a\.sh/);
    expect(goal.read("test/b.sh")).toBe(CHECK);
    expect(goal.read("test/a.sh")).toBe(CHECK);
  });

  it("may be changed by the subtask that the plan names, before a judge", async () => {
    const file = "test/(old)/[id].sh";
    const goal = await createGoal(
      {
        planner: [submits([subtask("a"), subtask("b", [], { changes_tests: [file] })])],
        b: [shell(`echo done > b.txt; echo '# newer' >> '${file}'`)],
      },
      { [file]: CHECK },
    );
    expect(await goal.run(JUDGED)).toMatchObject({ status: "success" });
    expect(goal.plans()[0].text).toContain(`May change the tests: ${file}`);
    expect(goal.requestsOf("judge").some(({ text }) => /No test is weakened.*\+# newer/s.test(text))).toBe(true);
    expect(goal.read(file)).toBe(`${CHECK}# newer\n`);
  });
});

describe("a subtask that does not claim success", () => {
  it.each([
    ["half of it", reports("partial_success", { notes: "Only half." })],
    ["nothing", "Hm."],
  ])("is not finished, though its check passes and its sibling is kept: %s", async (_, reply) => {
    const goal = await createGoal({
      planner: [submits([subtask("a"), subtask("b")]), submits([], { blocked: "No." })],
      b: ({ turn }) => (turn === 0 ? undefined : reply),
    });
    expect((await goal.run()).pauses).toMatchObject([{ node: "stuck" }]);
    expect(goal.requestsOf("planner")[1].text).toMatch(/## Not finished\s+b\n/);
    expect(readdirSync(goal.cwd)).toEqual(["a.txt"]);
  });
});

describe("a replan", () => {
  it("keeps what is finished, may not drop what is not, and is approved again", async () => {
    const goal = await createGoal({
      planner: [
        submits(DIAMOND),
        submits([subtask("top", ["left"])]),
        submits([subtask("other", ["base"], { replaces: ["right"] }), subtask("top", ["left", "other"])]),
      ],
      right: [shell("echo half > right.txt"), reports("fail", { notes: "The library is missing." })],
    });
    const paused = await goal.run({ autoApprove: false, answers: { approve: "yes" }, snapshots: true });
    expect([paused.status, readdirSync(goal.cwd)]).toEqual(["paused", ["base.txt", "left.txt"]]);
    expect(goal.requestsOf("planner")[2].text).toMatch(
      /## Finished.*base.*left.*## Not finished.*right.*top.*The library is missing.*\+half.*right is not finished/s,
    );
    expect(readRun(goal.store, paused.runId).plan).toMatchObject({
      number: 2,
      steps: [["other"], ["top"]],
      runId: undefined,
    });

    const result = await goal.resume(paused, { answers: { approve: "yes" } });
    expect([result.status, result.failures]).toEqual(["success", []]);
    expect(["base", "left", "other", "top"].map((id) => goal.read(`${id}.txt`))).toEqual(Array(4).fill("done\n"));
    expect(goal.requestsOf("other")[0].text).toContain("- [done] left");
  });

  it("follows a merge conflict, and redoes only what conflicted", async () => {
    const writes = (id) => [shell(`echo done > ${id}.txt; echo ${id} > shared.txt`)];
    const goal = await createGoal({
      planner: [
        submits([subtask("a"), subtask("b"), subtask("c")]),
        submits([subtask("redo", [], { replaces: ["b"] })]),
      ],
      a: writes("a"),
      b: writes("b"),
    });
    expect((await goal.run()).status).toBe("success");
    expect(goal.requestsOf("planner")[1].text).toMatch(
      /## Not finished\s+b\n.*b passed its checks.*conflict.*shared\.txt.*\+b/s,
    );
    expect([readdirSync(goal.cwd), goal.read("shared.txt")]).toEqual([
      ["a.txt", "c.txt", "redo.txt", "shared.txt"],
      "a\n",
    ]);
  });

  it("that finds no way is put to a person, who may give advice", async () => {
    const goal = await createGoal({
      planner: [submits([subtask("a")]), submits([], { blocked: "The key is missing." }), submits([subtask("b")])],
      a: [reports("fail", { notes: "It wants a key." })],
    });
    const paused = await goal.run();
    expect(paused.pauses).toMatchObject([{ cause: "question", node: "stuck" }]);
    expect(readRun(goal.store, paused.runId).questions[0].details).toMatch(/The key is missing.*It wants a key/s);

    const result = await goal.resume(paused, { answers: { stuck: "change", comment: "Do without it." } });
    expect(result).toMatchObject({ status: "success", failures: [] });
    expect(goal.requestsOf("planner")[2].text).toMatch(/It wants a key.*Do without it/s);
  });

  it("follows a subtask that runs out of time", async () => {
    const goal = await createGoal({
      planner: [submits([subtask("slow")]), submits([], { blocked: "It is too slow." })],
      slow: [shell("sleep 60")],
    });
    expect((await goal.run({ subtaskTimeoutMs: 50, answers: { stuck: "stop" } })).status).toBe("fail");
    expect(goal.requestsOf("planner")[1].text).toContain("slow failed: it timed out after 0.05 s");
  });
});

describe("a goal's run", () => {
  it("is cancelled, steered and resumed as one", async () => {
    const goal = await createGoal({
      planner: [submits([subtask("a"), subtask("b", ["a"])])],
      b: [shell("touch waiting; sleep 60"), shell("echo done > b.txt")],
    });
    const run = await goal.start({ snapshots: true });
    await until(() => goal.has("waiting"));
    expect((await diffRun(goal.store, run.id)).paths).toEqual(["a.txt", "waiting"]);
    await cancelRun(goal.store, run.id);
    const cancelled = await run.result;
    expect(cancelled.status).toBe("cancelled");

    steerRun(goal.store, run.id, { node: "b", text: "Do not wait." });
    expect((await goal.resume(cancelled)).status).toBe("success");
    expect(goal.requestsOf("b").at(-1).text).toContain("Do not wait.");
    expect([goal.requestsOf("planner").length, goal.read("a.txt")]).toEqual([1, "done\n"]);
  });

  it("spends from one budget, over the planner and every plan", async () => {
    const costly = (reply) => ({ ...reply, usage: { inputTokens: 1_000_000 } });
    const goal = await createGoal({
      planner: () => costly(submits([subtask("a")])),
      a: [costly(reports("fail")), costly(shell("echo done > a.txt"))],
    });
    const paused = await goal.run({ maxCostUsd: 3.5 });
    expect([paused.pauses[0].cause, goal.asked.map(({ role }) => role).join(" ")]).toEqual([
      "max_cost",
      "planner a planner a",
    ]);
    expect(paused.costUsd).toBeCloseTo(4);

    const result = await goal.resume(paused, { maxCostUsd: 5 });
    const { costByStage } = readRun(goal.store, result.runId);
    expect([result.status, costByStage.plan + costByStage.work]).toEqual([
      "success",
      expect.closeTo(result.costUsd, 6),
    ]);
  });

  it("commits each subtask in a worktree, and can be forked", async () => {
    const goal = await createGoal({ planner: [submits([subtask("a")])] }, { README: "" });
    goal.commit();
    const result = await goal.run({ worktree: true, snapshots: true });
    expect([goal.has("a.txt"), goal.git("log", "--format=%s", result.worktree.branch)]).toEqual([
      false,
      "a: success\nFirst",
    ]);

    const fork = await goal.fork(result, { from: "work" });
    expect([fork.status, goal.git("show", `${fork.worktree.branch}:a.txt`)]).toEqual(["success", "done"]);
    expect(readRun(goal.store, fork.runId).plan.runId).toContain(fork.runId);
  });
});

describe("a verify stage", () => {
  it("judges all that the run has changed, and must name a check", async () => {
    const scratch = await createScratch({}, [judges("fail", "It is empty.")]);
    const body = `${tool("make", "touch made")} look [type=verify, verify_criteria="It is full."] start -> make -> look -> exit`;
    expect(await scratch.run(body, { snapshots: true })).toMatchObject({ status: "fail", failedNode: "look" });
    expect(scratch.prompt(0)).toMatch(/given\s+Meet the criteria below.*It is full.*the run changed.*b\/made/s);
    await expect(scratch.run("look [type=verify] start -> look -> exit")).rejects.toThrow("names no check");
  });
});

describe("a command that the planner wrote", () => {
  const checkedBy = (command) => submits([subtask("a", [], { acceptance: { command } })]);

  it("goes back to it if a rule denies it, and waits for approval where the agent's would", async () => {
    const goal = await createGoal(
      { planner: [checkedBy("rm keep"), checkedBy("touch ran")], a: [done()] },
      { keep: "" },
    );
    const paused = await goal.run({ permissions: { mode: "ask", deny: ["shell(rm *)"] } });
    expect(goal.requestsOf("planner")[1].text).toMatch(/command for a may not run.*shell\(rm \*\)/);
    expect([paused.pauses[0].cause, readdirSync(goal.cwd)]).toEqual(["approval", ["keep"]]);

    const result = await goal.resume(paused, { approve: async () => ({ decision: "once" }) });
    expect([result.status, goal.has("ran"), goal.requestsOf("a").length]).toEqual(["success", true, 1]);
  });

  it.each([
    ["test -f a.txt && timeout 5 no-such-runner", "no-such-runner is not installed"],
    ["/opt/no-such/runner a.txt", "/opt/no-such/runner is not installed"],
    ["if test -f a.txt; then", "is not valid bash"],
  ])("goes back to it if it cannot run, also with no sandbox: %s", async (command, problem) => {
    const goal = await createGoal({ planner: [checkedBy(command), checkedBy("touch ran")] });
    expect((await goal.run({ autoApprove: false })).pauses).toMatchObject([{ node: "approve" }]);
    expect(goal.requestsOf("planner")[1].text).toContain(problem);
    expect(readdirSync(goal.cwd)).toEqual([]);
  });

  it("may need a program that its own or an earlier step installs", async () => {
    const needs = { acceptance: { command: "no-such-runner" } };
    const installs = { installs: ["no-such-runner"] };
    const goal = await createGoal({
      planner: [
        submits([subtask("a", [], needs), subtask("b", ["a"], installs)]),
        submits([subtask("a", [], { ...needs, ...installs }), subtask("b", ["a"], needs)]),
      ],
    });
    await goal.run({ autoApprove: false });
    expect(goal.requestsOf("planner")[1].text).toContain("The command for a cannot run");
    expect(goal.plans()[0].text).toContain("Installs or replaces: no-such-runner");
  });

  it("may fail for want of what a subtask will write", async () => {
    const commands = [
      "./later.sh",
      "bash later.sh",
      "node --test later.test.js",
      "PATH=bin:$PATH later",
      "f() { test -f a; }; f",
    ];
    const goal = await createGoal({
      planner: [submits(commands.map((command, index) => subtask(`t${index}`, [], { acceptance: { command } })))],
    });
    const paused = await goal.run({ autoApprove: false, permissions: "auto", sandbox: "auto" });
    expect(paused.pauses).toMatchObject([{ node: "approve" }]);
    expect(goal.requestsOf("planner")).toHaveLength(1);
  });

  it("sees no secret", async () => {
    const goal = await createGoal({ planner: [checkedBy('test -z "$DEPLOY_TOKEN"')] });
    expect((await goal.run({ env: { PATH: process.env.PATH, DEPLOY_TOKEN: "dummy" } })).status).toBe("success");
  });

  it("runs in the sandbox", async ({ skip }) => {
    if (!(await probeSandbox("os", process.env)).available) skip();
    const goal = await createGoal({
      planner: [checkedBy("node -e 'fs.writeFileSync(`../outside`, ``)'; test -f a.txt")],
    });
    expect((await goal.run({ permissions: "auto", sandbox: "os" })).status).toBe("success");
    expect(goal.has("../outside")).toBe(false);
  });
});

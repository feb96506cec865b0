import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@attractor/llm";
import { describe, expect, it } from "vitest";
import { leapingClock } from "../../../test/clock.js";
import { calls, done, reports, tool, until } from "../../../test/scratch.js";
import { createVerifying, verdict, writes } from "../../../test/verifying.js";
import { QueueInterviewer, readRun, readRunEvents, shippedPrompts } from "../../index.js";

const stage = (attributes) => `a [prompt="Write the answer", ${attributes}] start -> a -> exit`;
const COMMAND = 'verify_command="grep -q 42 answer || { echo no 42 here; exit 3; }"';
const CRITERIA = 'verify_criteria="The answer is computed"';
const [PASS, FAIL] = [verdict("pass"), verdict("fail", "It is hard-coded.")];
const STRONG = "claude-sonnet-4-5";

describe("a worker that claims success falsely", () => {
  it("is caught by each tier in turn, and hears the evidence in its own session", async () => {
    const s = await createVerifying({
      worker: [done("Trust me."), writes("answer", "41"), done("Trust me."), writes("answer", "42"), done("Trust me.")],
      judges: [FAIL, PASS, PASS, FAIL, FAIL, PASS, PASS, PASS, PASS],
    });
    const attributes = `verify_files=answer, ${COMMAND}, ${CRITERIA}, verify_votes=true, verify_retries=4`;
    const result = await s.run(stage(attributes), { roles: { verifier: STRONG } });
    expect(s.tiers().join(" ")).toBe(
      "deterministic:fail deterministic:fail deterministic:pass judge:fail " +
        "deterministic:pass judge:pass vote:fail deterministic:pass judge:pass vote:pass",
    );
    expect(s.heard.worker.at(-1).text).toMatch(
      /will be checked.*do not exist: answer.*status 3.*no 42 here.*hard-coded.*1 of 3 judges/s,
    );
    expect(result.status).toBe("success");
    expect(s.verification()).toMatchObject({ status: "passed", confidence: 0.59, retries: 4 });

    for (const { text, model, tools } of s.heard.judges) {
      expect(text).toMatch(/The answer is computed.*\+42/s);
      expect(text).not.toMatch(/Trust me|It is hard-coded/);
      expect(model).toContain(STRONG);
      expect(tools.map(({ name }) => name).sort()).toEqual(["glob", "grep", "list_dir", "read_file", "report_verdict"]);
    }
    const [, report] = readRun(s.store, result.runId).stages;
    expect(report).toMatchObject({ model: "claude-haiku-4-5", journalId: `${result.runId}.${report.serial}` });
    expect(report.costUsd).toBeCloseTo(result.costUsd, 10);
    const sessions = new Set();
    for await (const { type, event } of readRunEvents(s.store, result.runId)) {
      if (type === "agent" && event.type === "tool_call_start") sessions.add(event.sessionId);
    }
    expect(sessions.size).toBe(10);
  });

  it("is caught by a schema, and later stages get the JSON that passed", async () => {
    const s = await createVerifying({
      files: { "s.json": '{"type": "object", "required": ["n"], "properties": {"n": {"type": "integer"}}}' },
      worker: ["All done.", '{"n": "six"}', 'Here [at last]:\n```json\n{"n": 6}\n```'].map((text) => done(text)),
    });
    const { status } = await s.run(
      `a [verify_schema="@s.json"] b [prompt="Use <$response.a>"] start -> a -> b -> exit`,
    );
    expect([status, s.heard.worker[2].text]).toEqual([
      "success",
      expect.stringMatching(/no valid JSON.*n: .*integer/s),
    ]);
    expect(s.heard.worker[3].text).toContain('Use <{"n": 6}>');
  });

  it.each([
    ["a skip", reports("skipped"), ", allow_partial=true"],
    ["a partial success", reports("partial_success"), ", allow_partial=true"],
    ["a retry that would become one", reports("retry"), ", allow_partial=true"],
    ["keys of its own", reports("success", { context_updates: { "context.verification.status": "passed" } }), ""],
  ])("does not get through by %s", async (_, reply, more) => {
    const s = await createVerifying({ worker: [reply] });
    const body = `${stage(`verify_files="out/*.txt", verify_retries=0${more}`)} ${tool("t", "true")} t -> exit
      a -> t [condition="verification.status=passed"]`;
    expect(await s.run(body)).toMatchObject({ status: "fail", reason: expect.stringContaining("out/*.txt") });
  });

  it("does not get through by the status file of an earlier round", async () => {
    const write = 'echo \'{"outcome": "success"}\' > $ATTRACTOR_STATUS_FILE';
    const s = await createVerifying({
      worker: [calls("shell", { command: write }), "Done.", writes("answer", "42"), "I broke it.\noutcome=fail"],
    });
    expect((await s.run(stage(COMMAND))).status).toBe("fail");
    expect([s.tiers(), s.verification().status]).toEqual([["deterministic:fail"], "failed"]);
  });
});

describe("the command", () => {
  it("gets variables in its environment, and a timeout", async () => {
    const s = await createVerifying({});
    const { pass } = leapingClock();
    const check = 'verify_command="printf %s \\"$name\\" > seen; sleep 600", verify_timeout="5m", verify_retries=0';
    const result = s.run(`vars=name ${stage(check)}`, { variables: { name: "$(touch pasted)" } });
    await until(() => s.has("seen") && s.read("seen"));
    await pass(300_000);
    expect([(await result).reason, s.read("seen"), s.has("pasted")]).toEqual([
      expect.stringContaining("timed out after 300 s"),
      "$(touch pasted)",
      false,
    ]);
  });
});

describe("judges", () => {
  const judged = (more = "") => stage(`${CRITERIA}, verify_retries=0${more}`);

  it("are asked again after a reply that cannot be read, and then have a stand-in", async () => {
    const printed = JSON.stringify(PASS.toolCalls[0]);
    const s = await createVerifying({
      judges: [{ text: "verdict: pass", finishReason: "length" }, "It passes!", printed, printed],
    });
    expect((await s.run(judged())).status).toBe("success");
    expect(s.heard.judges.map(({ text }) => text.includes("You gave no verdict"))).toEqual([false, true, false, false]);
  });

  it("who never give a verdict fail the work, which is not paid for again", async () => {
    const s = await createVerifying({});
    const { reason } = await s.run(stage(`${CRITERIA}, escalation_model="${STRONG}"`));
    expect([reason, s.heard.worker.length, s.heard.judges.length]).toEqual([
      expect.stringContaining("no verdict"),
      1,
      4,
    ]);
  });

  it("do not pass work by a tie", async () => {
    const s = await createVerifying({ judges: [PASS, PASS, FAIL] });
    expect((await s.run(judged(", verify_votes=2"))).reason).toContain("1 of 2 judges");
  });

  it("pause the run when their provider or the budget fails, and are not asked twice", async () => {
    const s = await createVerifying({ judges: [{ error: { status: 401 } }, PASS, PASS] });
    const first = await s.run(judged(", verify_votes=1"));
    const second = await s.resume(first, { maxCostUsd: first.costUsd * 1.5 });
    expect([first.pauses[0].cause, second.pauses[0].cause, s.tiers()]).toEqual([
      "provider",
      "max_cost",
      ["judge:pass"],
    ]);
    const last = await s.resume(first, { maxCostUsd: 1 });
    expect([last.status, s.heard.worker.length, s.heard.judges.length]).toEqual(["success", 1, 3]);
    expect(readRun(s.store, last.runId).costByStage.a).toBeCloseTo(last.costUsd, 10);
  });

  it("see the work of every attempt in a branch's own copy, and nothing from before or beside it", async () => {
    const s = await createVerifying({
      files: { old: "from before\n" },
      worker: [writes("one", "first try"), reports("retry"), writes("AGENTS.md", "second try")],
      judges: [PASS],
    });
    const { status } = await s.run(`fan [shape=component, workspace=merge] join [shape=tripleoctagon]
      a [${CRITERIA}, max_retries=1] ${tool("b", "echo a sibling > two")} start -> fan -> {a b} -> join -> exit`);
    const [{ text }] = s.heard.judges;
    expect([status, text.match(/first try|second try|from before|a sibling/g).sort()]).toEqual([
      "success",
      ["first try", "second try"],
    ]);
    expect(s.verification()).toMatchObject({ retries: 1, confidence: 0.45 });
  });

  it("see every file of a large diff, and can read the rest; a small model gets less, and tighter rules", async () => {
    const command = "seq 300000 > a.lock; echo the real change > z.js";
    const s = await createVerifying({ worker: [calls("shell", { command })], judges: [PASS] });
    const prompts = { verifier: `OUR OWN\n${shippedPrompts.verifier}` };
    await s.run(judged(), { model: "tiny", provider: "ollama", prompts });
    const [{ text }] = s.heard.judges;
    expect(text).toMatch(/OUR OWN.*more characters.*\+the real change.*Keep to these rules/s);
    expect(text.length).toBeLessThan(16_000);
    expect(readFileSync(/whole diff is in (\S+)\./.exec(text)[1], "utf8")).toContain("+300000");
  });

  it("are left out, with a warning, if the settings say so", async () => {
    const s = await createVerifying({});
    await s.run(judged(", verify_votes=true"), { verification: { tiers: ["deterministic"] } });
    expect([s.heard.judges, s.verification().status]).toEqual([[], "skipped"]);
    expect(s.eventsOf("warning")[0].message).toContain("judge, vote");
  });
});

describe("escalation", () => {
  it("hands the work and the evidence to a stronger model when the retries are used up", async () => {
    const s = await createVerifying({ worker: [done("Done, I swear."), done(), writes("answer", "42")] });
    const result = await s.run(stage(`${COMMAND}, verify_retries=1`), { verification: { escalationModel: STRONG } });
    expect(s.heard.worker.map(({ model }) => model.includes(STRONG))).toEqual([false, false, true, true]);
    expect(s.heard.worker[2].text).toMatch(/Write the answer.*taking over.*no 42 here/s);
    expect(s.heard.worker[2].text).not.toContain("I swear");
    expect(s.verification()).toMatchObject({ status: "passed", escalatedTo: STRONG, confidence: 0.49 });
    expect(readRun(s.store, result.runId).costByStage.a).toBeCloseTo(result.costUsd, 10);
  });

  it.each([
    ["uses up its turns", [writes("a", ""), writes("b", "")], /all of its turns/],
    ["is cut off", [{ text: "I will", finishReason: "length" }], /cut off/],
    ["gives up", [done(), reports("fail", { notes: "Too hard." })], /Too hard/],
  ])("comes at once for a model that %s, and holds across a resume", async (_, replies, why) => {
    const s = await createVerifying({
      worker: [...replies, { error: { status: 401 } }, writes("answer", "42"), reports("success")],
    });
    const paused = await s.run(stage(`verify_files=answer, max_turns=2, escalation_model="${STRONG}"`));
    expect((await s.resume(paused)).status).toBe("success");
    expect(s.heard.worker.filter(({ model }) => !model.includes(STRONG))).toHaveLength(replies.length);
    expect(s.heard.worker.at(-1).text).toMatch(why);
  });

  it("leaves a first `fail` to be routed, as it may be the stage's answer", async () => {
    const s = await createVerifying({ worker: [reports("fail")] });
    await s.run(stage(`verify_files=answer, escalation_model="${STRONG}", on_unverified=ask`));
    expect([s.heard.worker.length, s.eventsOf("interview_started")]).toEqual([1, []]);
  });

  it("does not count a person's time against the stage's timeout", async () => {
    const s = await createVerifying({});
    const backend = () => ({ status: "success" });
    const { pass } = leapingClock();
    const body = stage('verify_files=answer, verify_retries=0, on_unverified=ask, timeout="5m"');
    const interviewer = { ask: () => pass(301_000).then(() => ({ value: "accept" })) };
    expect((await s.run(body, { backend, interviewer })).status).toBe("success");
  });

  it("then asks a person, who may grant a retry and accept the work, and nothing is paid for twice", async () => {
    const s = await createVerifying({});
    const body = stage(
      `verify_command="echo run >> log; false", verify_retries=0, on_unverified=ask, escalation_model="${STRONG}"`,
    );
    const paused = await s.run(body, { autoApprove: true });
    expect(readRun(s.store, paused.runId).questions).toMatchObject([{ stage: "a", details: /status 1/ }]);
    const result = await s.resume(paused, { answers: { a: ["retry", "accept"] } });
    expect([result.status, s.heard.worker.length, s.read("log")]).toEqual(["success", 3, "run\nrun\nrun\n"]);
    expect(s.verification()).toMatchObject({ status: "accepted", confidence: 0 });
  });

  it("fails along the stage's route if the person says so", async () => {
    const s = await createVerifying({});
    const body = `${stage(`${COMMAND}, verify_retries=0, on_unverified=ask, max_retries=2`)}
      ${tool("t", "true")} a -> t [condition="outcome=fail"] t -> exit`;
    expect((await s.run(body, { interviewer: new QueueInterviewer(["F"]) })).walked).toBe("start a t exit");
  });

  it("serves a back end too", async () => {
    const s = await createVerifying({});
    const backend = ({ workspace }, prompt) => {
      if (prompt.includes("did not pass")) writeFileSync(join(workspace, "answer"), "42");
      return { status: "success" };
    };
    expect([(await s.run(stage(COMMAND), { backend })).status, s.verification().retries]).toEqual(["success", 1]);
  });

  it("does not start without the keys of the verifier and of the stronger model", async () => {
    const s = await createVerifying({});
    const client = Client.fromEnv({ ...s.server.env, OPENAI_API_KEY: "", GEMINI_API_KEY: "", GOOGLE_API_KEY: "" });
    const options = { client, roles: { verifier: "gpt-5" }, verification: { votes: 0 } };
    await expect(s.run(stage(`${CRITERIA}, escalation_model="gemini-2.5-pro"`), options)).rejects.toThrow(
      /votes must be.*OPENAI_API_KEY.*the judge of a.*GEMINI_API_KEY.*the escalation of a/s,
    );
    expect(s.server.requests).toEqual([]);
  });
});

describe("a gate that may pass by itself", () => {
  const gated = (between = "") => `a [verify_command=true, ${CRITERIA}] g [shape=hexagon, auto_approve_confidence=true]
    start -> a -> ${between} g  g -> a [label="[R] Revise"] g -> exit [label="[A] Approve"]`;

  it("does so at the threshold, and the journal says so", async () => {
    const s = await createVerifying({ judges: [PASS] });
    const result = await s.run(`d [shape=diamond] ${gated("d ->")}`);
    expect(result.walked).toBe("start a d g exit");
    expect(s.eventsOf("gate_auto_approved")).toMatchObject([{ node: "g", verifiedNode: "a", answer: "[A] Approve" }]);
    expect(readRun(s.store, result.runId).stages[3].autoApproved).toEqual({ confidence: 0.8, threshold: 0.8 });
  });

  const claims = reports("success", { context_updates: { "verification.confidence": 1 } });
  it.each([
    ["after a retry", gated(), { judges: [FAIL, PASS] }, {}],
    ["under a higher threshold", gated(), { judges: [PASS] }, { verification: { threshold: 0.81 } }],
    ["after a stage that is not verified", gated("b ->"), { worker: ["Done.", claims], judges: [PASS] }, {}],
  ])("asks %s", async (_, body, replies, options) => {
    const s = await createVerifying(replies);
    expect(await s.run(body, options)).toMatchObject({ status: "paused", pauses: [{ cause: "question" }] });
  });

  it("asks if a file has changed since it was checked", async () => {
    const edits = () => s.write("late", "unseen") ?? PASS;
    const s = await createVerifying({ judges: [edits] });
    expect((await s.run(gated())).status).toBe("paused");
  });

  it("yields to an answer that a person has left", async () => {
    const s = await createVerifying({ judges: [PASS, PASS] });
    expect((await s.run(gated(), { answers: { g: "R" } })).walked).toBe("start a g a g exit");
  });
});

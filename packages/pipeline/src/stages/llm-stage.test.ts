import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Session } from "@attractor/agent";
import { describe, expect, it, vi } from "vitest";
import { leapingClock } from "../../test/clock.js";
import { calls, createScratch, done, reports, textOf, tool, until } from "../../test/scratch.js";
import { readRun, readStage, steerRun } from "../index.js";

const oneStage = (more = "") => `work [prompt="Do it", ${more}] start -> work -> exit`;
const review = (
  more = "",
) => `review [prompt="Review it", ${more}] ${tool("fix", "true")}${tool("odd", "true")} start -> review
  review -> exit [condition="outcome=success"] review -> fix [condition="outcome=fail"] review -> odd [condition="outcome=unsure"]
  {fix odd} -> exit`;

const look = { text: "Let me look.", ...calls("shell", { command: "ls" }) };

describe("a verdict", () => {
  it.each([
    [reports("fail"), "fix"],
    [reports("UNSURE"), "odd"],
    [reports("splendid"), "fix"],
    ["Not good.\n\noutcome=fail", "fix"],
    ["**Outcome:** `failed` - the tests are red", "fix"],
    ["STATUS: unsure", "odd"],
    ["outcome=fail because nothing compiles", "fix"],
    ["Final outcome: 'fail'!", "fix"],
    ["outcome=fail preferred_label=Other", "fix"],
    ['So:\n```json\n{\n  "outcome": "fail",\n  "context_updates": {\n    "k": 1\n  }\n}\n```', "fix"],
    ["outcome=fail would be too harsh.\noutcome=success", "exit"],
  ])("is read from %j", async (reply, next) => {
    const scratch = await createScratch({}, [reply]);
    expect((await scratch.run(review())).path[2]).toBe(next);
  });

  it.each(["Status: done", "Outcome: all is well", '{"status": "ok"}', "Outcome: success is not yet certain"])(
    "is not read into %j",
    async (text) => {
      const scratch = await createScratch({}, [text, reports("fail")]);
      expect((await scratch.run(review())).path[2]).toBe("fix");
      expect(scratch.client.requests).toHaveLength(2);
    },
  );

  it.each([
    ["can change files", oneStage()],
    ["opts out of the graph's auto_status", `auto_status=true ${oneStage("auto_status=false")}`],
    ["only reads, and is a goal gate", oneStage("read_only=true, goal_gate=true")],
  ])("is asked for once more, and its absence then fails a stage that %s", async (_, body) => {
    const scratch = await createScratch({}, () => "I could not do this, and changed nothing.");
    expect((await scratch.run(body)).reason).toMatch(/no verdict/);
    expect(scratch.prompt(0)).toContain("## Your verdict");
    expect(scratch.client.requests).toHaveLength(2);
  });

  it.each([
    ["the text beside it", [done("Beside")], "Beside"],
    ["its notes, not an earlier remark", [look, reports("success", { notes: "Notes" })], "Notes"],
    ["the last remark, for want of either", [look, reports("success")], "Let me look."],
    ["the reply before a reminder", ["The plan", reports("success", { notes: "Notes" })], "The plan"],
  ])("leaves as the stage's output %s", async (_, replies, output) => {
    const scratch = await createScratch({}, replies);
    const { runId } = await scratch.run(oneStage());
    expect(readStage(scratch.store, runId, "work").output).toBe(output);
  });

  it.each(["partial_success", "skipped"])("of %s is a failure, unless the author has allowed it", async (word) => {
    const scratch = await createScratch({}, () => reports(word, { notes: "mul() is missing" }));
    expect(await scratch.run(oneStage())).toMatchObject({
      status: "fail",
      reason: expect.stringContaining("mul() is missing"),
    });
    expect((await scratch.run(review())).path[2]).toBe("fix");
    expect((await scratch.run(oneStage("allow_partial=true"))).status).toBe("success");
    const named = `${review()} review -> odd [condition="outcome=${word}"]`;
    expect((await scratch.run(named)).path[2]).toBe("odd");
  });

  it("of fail with no notes is explained by the text beside it", async () => {
    const scratch = await createScratch({}, [{ text: "The registry is down.", ...reports("fail") }]);
    expect((await scratch.run(oneStage())).reason).toBe("work failed: The registry is down.");
  });

  it.each(["status.json", "../status.json"])("of fail in the stage folder's %s is never overwritten", async (name) => {
    const command = `echo '{"outcome": "fail", "notes": "red"}' > "$ATTRACTOR_STAGE_DIR/${name}"`;
    const scratch = await createScratch({}, [calls("shell", { command }), done()]);
    expect((await scratch.run(oneStage())).reason).toBe("work failed: red");
    expect((await scratch.run(`${tool("t", command)} start -> t -> exit`)).reason).toBe("t failed: red");
    const custom = ({ folder }) => {
      writeFileSync(join(folder, name), '{"outcome": "fail", "notes": "red"}');
      return { status: "success" };
    };
    const { reason } = await scratch.run("c [type=custom] start -> c -> exit", { handlers: { custom } });
    expect(reason).toBe("c failed: red");
  });

  it("in the status.json of an earlier visit does not speak for a later one", async () => {
    const flaky = tool("t", "test -f seen || { touch seen; exit 1; }", "max_retries=1");
    expect((await (await createScratch()).run(`${flaky} start -> t -> exit`)).status).toBe("success");
  });

  it.each([
    ["shape=tab and one route", oneStage("shape=tab")],
    ["read_only and one route", oneStage("read_only=true")],
    ["auto_status on the graph", `auto_status=true ${oneStage()}`],
    ["auto_status", review("auto_status=true")],
  ])("is not needed with %s", async (_, body) => {
    const scratch = await createScratch({}, ["I looked."]);
    expect((await scratch.run(body)).path.at(2)).toBe("exit");
  });

  it("is offered the node's real routes, and picks among labels behind a diamond", async () => {
    const scratch = await createScratch({}, [
      reports("success", { preferred_label: "right", context_updates: { k: 1 } }),
    ]);
    const body = `d [shape=diamond] ${tool("l", "true")}${tool("r", "true")} start -> a -> d d -> l [label="[L] Left"] d -> r [label="Right"] {l r} -> exit`;
    expect((await scratch.run(body)).walked).toBe("start a d r exit");
    expect(scratch.client.requests[0].tools.find(({ name }) => name === "report_outcome").description).toMatch(
      /Left.*Right/s,
    );
  });

  it.each([
    [{ preferred_label: "Reject" }, "start a fix exit", 0],
    [{ preferred_label: "Rejected" }, "start a", 0],
    [{}, "start a deploy exit", 1],
  ])("that chooses no label is asked for again, and may then be %j", async (second, walked, warnings) => {
    const scratch = await createScratch({}, [
      reports("success", { preferred_label: "Nope" }),
      reports("success", second),
    ]);
    const body = `${tool("deploy", "true")}${tool("fix", "true")} start -> a a -> deploy [label=Approve] a -> fix [label=Reject] {deploy fix} -> exit`;
    expect([(await scratch.run(body)).walked, scratch.eventsOf("warning").length]).toEqual([walked, warnings]);
    expect(scratch.prompt(1)).toContain('none of the routes "Approve", "Reject"');
  });

  it("comes from the status file, or from a status.json that the stage wrote and the prompt asked for", async () => {
    const write = (path) => [calls("shell", { command: `echo '{"status": "fail"}' > ${path}` }), "outcome=success"];
    expect((await (await createScratch({}, write("$ATTRACTOR_STATUS_FILE"))).run(oneStage())).status).toBe("fail");
    const asking = 'work [prompt="Write status.json"] start -> work -> exit';
    expect((await (await createScratch({}, write("status.json"))).run(asking)).status).toBe("fail");
    expect((await (await createScratch({}, write("status.json"))).run(oneStage())).status).toBe("success");
    expect((await (await createScratch({ "status.json": '{"status": "fail"}' })).run(asking)).status).toBe("success");
  });

  it.each(["length", "content_filter"])("is never success after a last reply that ends by %s", async (finishReason) => {
    const scratch = await createScratch({}, () => ({ text: "outcome=success", finishReason }));
    expect((await scratch.run(oneStage("auto_status=true"))).status).toBe("fail");
  });
});

describe("an LLM stage", () => {
  it("is told what failed, with the end of its output", async () => {
    const scratch = await createScratch();
    await scratch.run(`${tool("test", "seq 9000; echo boom$((1+1)) >&2; exit 1")} d [shape=diamond] fix [fidelity=truncate]
      start -> test -> d d -> fix [condition="outcome=fail"] fix -> exit`);
    expect(scratch.prompt(0)).toMatch(/The stage test failed.*boom2.*8999\n9000\n/s);
    expect(scratch.prompt(0)).not.toContain("\n1000\n");
  });

  it("expands the goal, variables, the context and earlier responses, once", async () => {
    const plan = `PLAN ${"x".repeat(20_000)} $goal`;
    const scratch = await createScratch({}, [
      { text: plan, ...reports("success", { context_updates: { k: "v" } }) },
      done(),
    ]);
    const body =
      'b [prompt="[$goal|$name|$name_suffix|$context.k.md|$context.unset|$response.a]"] start -> a -> b -> exit';
    await scratch.run(body, { goal: "$name", variables: { name: "N", name_suffix: "S" } });
    expect(scratch.prompt(1)).toContain(`[$name|N|S|v.md||${plan}]`);
  });

  it("keeps each attempt's files, and the latest at the top", async () => {
    const scratch = await createScratch({}, [
      { text: "First", ...reports("retry", { notes: "flaky" }) },
      done("Second"),
    ]);
    const { runDir } = await scratch.run(oneStage("max_retries=1"));
    const read = (name) => readFileSync(join(runDir, "work", name), "utf8");
    expect([read("attempt-1/response.md"), read("response.md")]).toEqual(["First", "Second"]);
    expect(JSON.parse(read("status.json")).outcome).toBe("success");
    expect(read("prompt.md")).toMatch(/attempt 2.*flaky/s);
  });

  it("is one call without tools for shape=tab", async () => {
    const scratch = await createScratch({}, ["outcome=fail"]);
    expect((await scratch.run(review("shape=tab"))).path[2]).toBe("fix");
    expect(scratch.client.requests[0].tools ?? []).toEqual([]);
  });

  it("runs on its own model, else the default, unless one is forced", async () => {
    const scratch = await createScratch();
    const body = 'model_stylesheet="#b { llm_model: claude-opus-4-6; reasoning_effort: low }" start -> a -> b -> exit';
    await scratch.run(body);
    await scratch.run(body, { forceModel: "claude-sonnet-4-6" });
    expect(scratch.client.requests.map(({ model }) => model)).toEqual([
      "claude-haiku-4-5",
      "claude-opus-4-6",
      "claude-sonnet-4-6",
      "claude-sonnet-4-6",
    ]);
    expect(scratch.client.requests[1].reasoningEffort).toBe("low");
  });

  it("fails at its timeout", async () => {
    const scratch = await createScratch({}, () => calls("shell", { command: "sleep 60" }));
    expect((await scratch.run(oneStage("timeout=300ms"))).reason).toMatch(/timed out/);
  });

  it("runs the author's hooks around each call", async () => {
    const scratch = await createScratch({}, [
      calls("write_file", { file_path: "no", content: "" }),
      calls("write_file", { file_path: "yes", content: "" }),
      done(),
    ]);
    await scratch.run(
      `graph [tool_hooks.pre="! grep -q '\\"no\\"'", tool_hooks.post="echo $ATTRACTOR_TOOL_NAME >> log; false"] ${oneStage()}`,
    );
    expect([scratch.has("no"), scratch.has("yes"), scratch.read("log")]).toEqual([false, true, "write_file\n"]);
    expect(scratch.eventsOf("warning").map(({ message }) => message.split(" ")[0])).toEqual([
      "tool_hooks.pre",
      "tool_hooks.post",
    ]);
  });

  it("hears a steering message once, whether it comes during the stage or before it", async () => {
    const scratch = await createScratch({}, ({ request }) =>
      textOf(request).includes("Use tabs") || textOf(request).includes("Second")
        ? done()
        : calls("shell", { command: "sleep 0.1" }),
    );
    const run = await scratch.start('b [prompt="Second"] start -> a -> b -> exit');
    await until(() => scratch.client.requests.length > 0);
    steerRun(scratch.store, run.id, { text: "Be brief", node: "b" });
    steerRun(scratch.store, run.id, { text: "Use tabs" });
    await run.result;
    expect(scratch.eventsOf("steered").map(({ node, text }) => `${node}: ${text}`)).toEqual([
      "a: Use tabs",
      "b: Be brief",
    ]);
  });

  it("hears a steering message once, though it was interrupted before it could", async () => {
    const scratch = await createScratch({}, [calls("shell", { command: "touch begun; sleep 60" }), done()]);
    const run = await scratch.start("start -> a -> exit");
    await until(() => scratch.has("begun"));
    const steer = vi.spyOn(Session.prototype, "steer");
    steerRun(scratch.store, run.id, { text: "Use tabs" });
    await until(() => steer.mock.calls.length > 0);
    run.cancel();
    await scratch.resume(await run.result);
    expect(scratch.prompt(-1).match(/Use tabs/g)).toHaveLength(1);
  });

  it("can be answered by a back end, which is not asked twice for one reply", async () => {
    const prompts = [];
    const backend = (_, prompt) => (prompts.push(prompt) === 1 ? "Hmm." : "outcome=fail");
    expect((await (await createScratch()).run(review(), { backend, model: undefined })).path[2]).toBe("fix");
    expect(prompts[1]).toMatch(/Review it.*Hmm\..*no verdict/s);
  });
});

describe("a run pauses, and loses no reply,", () => {
  it.each([
    [{ status: 401 }, 1],
    [{ status: 429, code: "insufficient_quota" }, 1],
    [{ status: 503 }, 4],
  ])("on the provider's %j", async (error, tries) => {
    const scratch = await createScratch({}, ({ n }) => (n < tries ? { error } : done()));
    const first = await scratch.run(oneStage("max_retries=2"), { retry: { baseDelayMs: 1 } });
    expect(first).toMatchObject({ status: "paused", pauses: [{ cause: "provider", node: "work" }] });
    expect((await scratch.resume(first)).walked).toBe("start work exit");
  });

  it("only after much patience with a provider that has answered, even before a resume", async () => {
    const scratch = await createScratch({}, ({ n }) => (n > 0 && n < 7 ? { error: { status: 503 } } : done()));
    const first = await scratch.run("g [shape=hexagon] start -> a -> g -> b -> exit");
    expect((await scratch.resume(first, { autoApprove: true, retry: { baseDelayMs: 1 } })).status).toBe("success");
  });

  it("when a stage's time runs out while its provider is down", async () => {
    const scratch = await createScratch({}, () => ({ error: { status: 529, retryAfterMs: 600_000 } }));
    const { pass } = leapingClock();
    const result = scratch.run(oneStage("timeout=2m"));
    await until(() => scratch.eventsOf("agent").some(({ event }) => event.type === "retrying"));
    await pass(120_000);
    expect((await result).pauses).toMatchObject([{ cause: "provider" }]);
  });

  it("at its cost bound, in a fix loop that never converges", async () => {
    const scratch = await createScratch({}, () => ({
      ...done("Tried."),
      usage: { inputTokens: 100_000, outputTokens: 0 },
    }));
    const body = `${tool("test", "false")} start -> test test -> exit [condition="outcome=success"] test -> fix -> test`;
    const first = await scratch.run(body, { maxCostUsd: 0.25 });
    expect([first.pauses[0].cause, scratch.client.requests.length]).toEqual(["max_cost", 3]);
    await scratch.resume(first);
    const last = await scratch.resume(first, { maxCostUsd: 0.45 });
    expect([last.status, scratch.client.requests.length]).toEqual(["paused", 5]);
    const { costUsd, costByStage, spendByModel } = readRun(scratch.store, first.runId);
    for (const cost of [last.costUsd, costUsd, costByStage.fix, Object.values(spendByModel)[0].costUsd])
      expect(cost).toBeCloseTo(0.5);
  });

  it("at its token bound, on a model with no price", async () => {
    const scratch = await createScratch({}, ({ n }) => ({
      ...calls("shell", { command: `echo ${n}` }),
      usage: { inputTokens: 15_000_000 },
    }));
    const result = await scratch.run(oneStage(), { model: "home-made" });
    expect(result).toMatchObject({ costUsd: 0, pauses: [{ cause: "max_tokens_total" }] });
    expect(result.unpricedTokens).toBeGreaterThan(20_000_000);
  });

  it("at an approval that nobody can give", async () => {
    const scratch = await createScratch({}, [calls("shell", { command: "touch f" }), done()]);
    const first = await scratch.run(oneStage(), { permissions: "ask" });
    expect([first.reason, scratch.has("f")]).toEqual([expect.stringContaining("--permissions full"), false]);
    expect((await scratch.resume(first, { permissions: "full" })).status).toBe("success");
    expect([scratch.has("f"), scratch.client.requests.length]).toEqual([true, 2]);
  });
});

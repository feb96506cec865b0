import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@attractor/llm";
import { StoreError } from "@attractor/store";
import { describe, expect, it, vi } from "vitest";
import { createScratch, tool, until } from "../../test/scratch.js";
import { graph } from "../../test/walk.js";
import { cancelRun, listRuns, readRun, readRunEvents, runPipeline } from "../index.js";

const hangsOnce = tool("hang", "test -f hung || { touch hung; sleep 60; }");

describe("embedding", () => {
  it("needs only a pipeline", async () => {
    const { cwd } = await createScratch();
    const result = await runPipeline(graph(`${tool("a", "true")} start -> a -> exit`), { cwd });
    expect(result).toMatchObject({ status: "success", path: ["start", "a", "exit"], costUsd: 0 });
  });

  it("gives the same events to a callback and to an iterator, and keeps the lasting ones", async () => {
    const scratch = await createScratch();
    const run = await scratch.start("start -> a -> exit");
    const iterated = [];
    for await (const event of run.events()) iterated.push(event);
    expect(iterated).toEqual(scratch.events);
    const stored = [];
    for await (const { type, event } of readRunEvents(scratch.store, run.id)) stored.push(event?.type ?? type);
    const stage = ["stage_started", "stage_completed"];
    const verdict = ["tool_call_start", "tool_call_end"];
    const agent = ["stage_started", "user_input", "spend", "assistant_text_end", ...verdict, "stage_completed"];
    expect(stored).toEqual(["run_started", ...stage, "edge_taken", ...agent, "edge_taken", ...stage, "run_ended"]);
    expect(iterated.map(({ type, event }) => event?.type ?? type)).toEqual(
      expect.arrayContaining([...stored, "assistant_text_delta", "checkpoint_saved"]),
    );
  });

  it("takes custom handlers, transforms and rules", async () => {
    const scratch = await createScratch();
    const handlers = {
      save({ artifacts, node }) {
        artifacts.store("../report", "The report", { text: node.attributes.text });
        return { status: "success" };
      },
      load: ({ artifacts }) => ({
        status: "fail",
        failureReason: `${artifacts.list()[0].name}: ${artifacts.retrieve("../report").text}`,
      }),
    };
    const addText = {
      apply: (g) => ({
        ...g,
        nodes: g.nodes.map((node) => ({ ...node, attributes: { ...node.attributes, text: "added" } })),
      }),
    };
    const body = "a [type=save] b [type=load] start -> a -> b -> exit";
    expect((await scratch.run(body, { handlers, transforms: [addText] })).reason).toBe("b failed: The report: added");
    const never = { name: "never", apply: () => [{ severity: "error", message: "Not today.", fix: "Wait." }] };
    await expect(scratch.run(body, { handlers, rules: [never] })).rejects.toThrow(/Not today/);
    await expect(scratch.run(body)).rejects.toThrow(/save/);
  });

  it.each([
    [() => Promise.reject(new Error("It broke")), /It broke/],
    [() => ({ status: "fine" }), /no valid outcome/],
    [() => undefined, /no valid outcome/],
  ])("fails the stage of a handler that misbehaves", async (odd, reason) => {
    expect(
      (await (await createScratch()).run("a [type=odd] start -> a -> exit", { handlers: { odd } })).reason,
    ).toMatch(reason);
  });

  it("lets a handler remember its work over a pause, and charge for it", async () => {
    const scratch = await createScratch();
    const compute = vi.fn(() => "dear");
    let ready = false;
    const slow = async ({ remember, charge }) => {
      const output = await remember("work", () => {
        charge({ costUsd: 2, tokens: 1, unpricedTokens: 0 });
        return compute();
      });
      return ready
        ? { status: "success", output }
        : { status: "paused", pause: { cause: "provider", reason: "Later." } };
    };
    const first = await scratch.run("a [type=slow] start -> a -> exit", { handlers: { slow } });
    ready = true;
    expect(await scratch.resume(first, { handlers: { slow } })).toMatchObject({ status: "success", costUsd: 2 });
    expect(compute).toHaveBeenCalledOnce();
  });

  it("stops, resumably, if the listener throws", async () => {
    const scratch = await createScratch();
    const onEvent = ({ type }) => type === "agent" && JSON.parse("{");
    await expect(scratch.run("start -> a -> exit", { onEvent })).rejects.toThrow(SyntaxError);
    expect((await scratch.resume({ runId: "last" })).status).toBe("success");
  });
});

describe("before anything runs", () => {
  it("all that is missing is listed at once", async () => {
    const scratch = await createScratch();
    const body = `${tool("t", "touch ran")} a [llm_model="claude-haiku-4-5"] b [llm_model="gpt-5.2"] start -> t -> a -> b -> c -> exit`;
    const options = { client: Client.fromEnv({}), model: undefined, permissions: "auto", worktree: true };
    await expect(scratch.run(body, options)).rejects.toThrow(
      /--worktree needs.*ANTHROPIC_API_KEY.*OPENAI_API_KEY.*--model.*--permissions full/s,
    );
    expect([scratch.has("ran"), listRuns(scratch.store)]).toEqual([false, []]);
  });

  it("a missing variable is named with its line and its flag", async () => {
    const body = 'graph [vars="ticket"]\n a [prompt="Fix $ticket"] start -> a -> exit';
    await expect((await createScratch()).run(body)).rejects.toThrow(/:\d+:\d+: error: .*ticket.*--var/s);
  });

  it("a person may agree to go without a sandbox", async () => {
    const scratch = await createScratch();
    const options = (agrees) => ({ permissions: "auto", confirmUnsandboxed: async () => agrees });
    await expect(scratch.run("start -> a -> exit", options(false))).rejects.toThrow(/needs a sandbox/);
    expect((await scratch.run("start -> a -> exit", options(true))).status).toBe("success");
  });

  it("a run or a workspace that is in use is refused", async () => {
    const scratch = await createScratch();
    const run = await scratch.start(`${hangsOnce} start -> hang -> exit`);
    await expect(scratch.resume({ runId: run.id })).rejects.toThrow(/another process/);
    await expect(scratch.run("start -> exit")).rejects.toThrow(new RegExp(`Run ${run.id} is working.*--worktree`));
    expect((await scratch.run("start -> exit", { simulate: true })).status).toBe("success");
    expect((await cancelRun(scratch.store, run.id)).status).toBe("cancelled");
    expect((await scratch.run("start -> exit")).status).toBe("success");
  });
});

describe("a resumed run", () => {
  it("keeps its passed gates, its goal and its files as they were", async () => {
    const scratch = await createScratch({ "task.md": "Original $goal" });
    const body = `${tool("a", "echo a >> log", "goal_gate=true")} g [shape=hexagon] b [prompt="@task.md"] start -> a -> g -> b -> exit`;
    const first = await scratch.run(body, { goal: "G" });
    scratch.write("task.md", "Edited");
    expect((await scratch.resume(first, { autoApprove: true })).walked).toBe("start a g b exit");
    expect([scratch.read("log"), scratch.prompt(0)]).toEqual(["a\n", expect.stringContaining("Original G")]);
  });

  it("only gives its result again if it had ended", async () => {
    const scratch = await createScratch();
    const first = await scratch.run(`${tool("a", "echo a >> log; false")} start -> a -> exit`);
    expect(await scratch.resume(first)).toEqual(first);
    expect(scratch.read("log")).toBe("a\n");
  });

  it("counts its earlier time against max_duration", async () => {
    const scratch = await createScratch();
    const first = await scratch.run(`${tool("a", "test -f go || sleep 60")} start -> a -> exit`, {
      maxDurationMs: 200,
    });
    scratch.write("go", "");
    for (const result of [first, await scratch.resume(first)])
      expect(result.pauses).toMatchObject([{ cause: "max_duration" }]);
    expect((await scratch.resume(first, { maxDurationMs: 40 * 86_400_000 })).status).toBe("success");
  });

  it("goes on after the disk was full", async () => {
    const scratch = await createScratch();
    const create = scratch.store.create.bind(scratch.store);
    vi.spyOn(scratch.store, "create").mockImplementationOnce((...args) => {
      const journal = create(...args);
      const append = journal.append.bind(journal);
      journal.append = (record, options) => {
        if (scratch.has("full")) throw new StoreError("unwritable", "database or disk is full");
        return append(record, options);
      };
      return journal;
    });
    const first = await scratch.run(`${tool("a", "echo a >> log")}${tool("b", "touch full")} start -> a -> b -> exit`);
    expect(first).toMatchObject({
      status: "paused",
      reason: expect.stringContaining("disk is full"),
      pauses: [{ cause: "storage" }],
    });
    expect(readRun(scratch.store, first.runId).status).toBe("interrupted");
    expect([(await scratch.resume(first)).walked, scratch.read("log")]).toEqual(["start a b exit", "a\n"]);
  });

  it("goes on after its run folder could not be written", async () => {
    const scratch = await createScratch();
    const logsRoot = join(scratch.root, "logs");
    const first = await scratch.run(`${tool("a", `touch ${logsRoot}/b`)}${tool("b", "true")} start -> a -> b -> exit`, {
      logsRoot,
    });
    expect(first.pauses).toMatchObject([{ cause: "storage" }]);
    rmSync(logsRoot, { recursive: true });
    expect((await scratch.resume(first)).status).toBe("success");
  });
});

describe("the run folder", () => {
  it("is private, and keeps any node's files inside it", async () => {
    const scratch = await createScratch();
    const { runDir } = await scratch.run(`start -> "../../x" -> "manifest.json" -> "${"é".repeat(300)}" -> exit`);
    expect(statSync(runDir).mode & 0o077).toBe(0);
    expect(readdirSync(runDir)).toHaveLength(7);
    const checkpoint = JSON.parse(readFileSync(join(runDir, "checkpoint.json"), "utf8"));
    expect([checkpoint.current_node, checkpoint.completed_nodes.length]).toEqual(["exit", 5]);
  });

  it("is never shared by two runs, and is fresh after a restart of the loop", async () => {
    const scratch = await createScratch();
    const logsRoot = join(scratch.root, "logs");
    const body = "start -> a a -> b [loop_restart=true] b -> exit";
    const [first, second] = [await scratch.run(body, { logsRoot }), await scratch.run(body, { logsRoot })];
    expect([first.runDir, second.runDir]).toEqual([logsRoot, join(logsRoot, second.runId)]);
    expect(existsSync(join(logsRoot, "restart-1/b/prompt.md"))).toBe(true);
  });

  it("writes over nothing that was in the folder", async () => {
    const scratch = await createScratch({ "plan/prompt.md": "mine" });
    const { runDir, runId } = await scratch.run("start -> plan -> exit", { logsRoot: scratch.cwd });
    expect([runDir, scratch.read("plan/prompt.md")]).toEqual([join(scratch.cwd, runId), "mine"]);
  });

  it("has a checkpoint while a long stage runs, which a resume does not need", async () => {
    const scratch = await createScratch();
    const run = await scratch.start(`${hangsOnce} start -> hang -> exit`);
    await until(() => scratch.has("hung") && scratch.eventsOf("checkpoint_saved").length > 0);
    run.cancel();
    const first = await run.result;
    writeFileSync(join(run.runDir, "checkpoint.json"), "spoilt");
    expect((await scratch.resume(first)).status).toBe("success");
  });
});

it("notifies at a pause and at the end, with the reason as text", async () => {
  const scratch = await createScratch();
  const notify = 'echo "$ATTRACTOR_RUN_STATUS $ATTRACTOR_RUN_REASON" >> log';
  const first = await scratch.run('g [shape=hexagon, label="`touch oops`"] start -> g -> exit', { notify });
  await scratch.resume(first, { autoApprove: true });
  expect([scratch.read("log"), scratch.has("oops")]).toEqual([
    expect.stringMatching(/^paused g waits.*`touch oops`.*\nsuccess \n$/),
    false,
  ]);
});

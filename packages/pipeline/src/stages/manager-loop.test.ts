import { describe, expect, it } from "vitest";
import { calls, createScratch, done, textOf, tool } from "../../test/scratch.js";
import { graph } from "../../test/walk.js";
import { readRun, readRunEvents } from "../index.js";

const manager = (more = "") => `m [shape=house, stack.child_dotfile="child.dot", ${more}] start -> m -> exit`;
const withChild = (body, script) => createScratch({ "child.dot": graph(body) }, script);
const forever = `${tool("first", "true")}${tool("wait", "sleep 60")} start -> first -> wait -> exit`;

describe("a child that a stage writes", () => {
  const child = (command) => graph(`${tool("a", command)} start -> a -> exit`);
  const files = { "child.dot": child("touch old"), "new.dot": child("touch new") };
  const after = (command, more = "") =>
    `${tool("make", command)} g [shape=hexagon] m [shape=house, stack.child_dotfile="child.dot", ${more}] start -> make -> g -> m -> exit`;
  const GENERATED = "stack.child_generated=true";
  const autoApprove = true;

  it("is not run in its old form, also after a pause or in a fork", async () => {
    const scratch = await createScratch(files);
    const paused = await scratch.run(after("cp new.dot child.dot"), { snapshots: true });
    const { reason } = await scratch.resume(paused, { autoApprove });
    expect(reason).toMatch(/make rewrote the child pipeline child\.dot.*stack\.child_generated=true/);
    expect((await scratch.fork(paused, { from: "m" })).status).toBe("fail");
    expect(scratch.has("old")).toBe(false);
  });

  it("is noticed in a worktree", async () => {
    const scratch = await createScratch(files);
    scratch.commit();
    const { reason } = await scratch.run(after("cp new.dot child.dot"), { autoApprove, worktree: true });
    expect(reason).toContain("make rewrote");
  });

  it("is told from one that a person edits between stages, or that a stage leaves as it was", async () => {
    const scratch = await createScratch(files);
    expect((await scratch.run(after("touch child.dot"), { autoApprove })).status).toBe("success");
    const paused = await scratch.run(after("true"));
    scratch.write("child.dot", files["new.dot"]);
    expect((await scratch.resume(paused, { autoApprove })).status).toBe("success");
    expect(scratch.has("new")).toBe(false);
  });

  it("is read when it is reached if the node says that it is generated, and is kept for a resume", async () => {
    const asking = graph(`${tool("a", "touch new")} ask [shape=hexagon] start -> ask -> a -> exit`);
    const scratch = await createScratch({ "new.dot": asking });
    const paused = await scratch.run(after("cp new.dot child.dot", GENERATED), { answers: { g: "m" } });
    scratch.write("child.dot", "no longer a pipeline");
    expect((await scratch.resume(paused, { answers: { ask: "a" } })).status).toBe("success");
    expect(scratch.has("new")).toBe(true);
  });

  it.each([
    ["missing", "true", /no stage has written such a file/],
    ["invalid", "echo 'digraph { a -> b }' > child.dot", /child\.dot:1:1: error: The pipeline has no start/],
    ["a link out of the workspace", "cp new.dot ..; ln -s ../new.dot child.dot", /only from the workspace/],
    [
      "after a file outside it",
      `touch ../key; echo 'digraph { start -> a -> exit; a [prompt="@../key"] }' > child.dot`,
      /only from the workspace/,
    ],
  ])("fails its node if it is generated and %s", async (_, command, reason) => {
    const scratch = await createScratch({ "new.dot": files["new.dot"] });
    expect((await scratch.run(after(command, GENERATED), { autoApprove })).reason).toMatch(reason);
  });
});

describe("a manager loop", () => {
  it("ends as soon as its child does, and passes on its events and its last output", async () => {
    const scratch = await withChild(`${tool("a", "echo $name$((6*7))")} start -> a -> exit`);
    const body =
      'm [shape=house, stack.child_dotfile="child.dot"] start -> m m -> b [condition="stack.child.status=completed"] b -> exit';
    expect((await scratch.run(body, { variables: { name: "N" } })).walked).toBe("start m b exit");
    expect(scratch.prompt(0)).toContain("N42");
    expect(scratch.eventsOf("child").filter(({ event }) => event.type === "stage_completed")).toHaveLength(3);
    const stored = [];
    for await (const { type, event } of readRunEvents(scratch.store, "last"))
      if (type === "child") stored.push(event.type);
    expect([stored[0], stored.at(-1)]).toEqual(["run_started", "run_ended"]);
  });

  it("fails with its child's reason", async () => {
    expect((await (await withChild(`${tool("a", "exit 7")} start -> a -> exit`)).run(manager())).reason).toMatch(
      /child.*status 7/,
    );
  });

  it("stops the child when its stop condition holds, or its cycles run out", async () => {
    const scratch = await withChild(forever);
    const stopping = 'manager.poll_interval=10ms, manager.stop_condition="stack.child.current_node=wait"';
    expect((await scratch.run(manager(stopping))).status).toBe("success");
    expect((await scratch.run(manager("manager.poll_interval=10ms, manager.max_cycles=3"))).reason).toMatch(
      /max_cycles/,
    );
  });

  it("steers the child's agent with its prompt", async () => {
    const scratch = await withChild("start -> work -> exit", ({ request }) =>
      textOf(request).includes("Stay on track") ? done() : calls("shell", { command: "sleep 0.05" }),
    );
    expect((await scratch.run(manager('prompt="Stay on track", manager.actions="observe,steer,wait"'))).status).toBe(
      "success",
    );
  });

  it("pauses with its child, which resumes where it was from the journal's copy", async () => {
    const scratch = await withChild(`${tool("a", "echo x >> log")} g [shape=hexagon] start -> a -> g -> exit`);
    const first = await scratch.run(manager());
    expect(first.pauses).toMatchObject([{ cause: "question", node: "g" }]);
    expect(readRun(scratch.store, first.runId).questions).toMatchObject([{ stage: "g" }]);
    scratch.write("child.dot", "no longer a pipeline");
    expect((await scratch.resume(first, { answers: { g: "exit" } })).status).toBe("success");
    expect(scratch.read("log")).toBe("x\n");
  });

  it("counts the child's cost against the run's bound", async () => {
    const scratch = await withChild("start -> a -> b -> c -> exit", () => ({
      ...done(),
      usage: { inputTokens: 100_000 },
    }));
    const first = await scratch.run(manager(), { maxCostUsd: 0.15 });
    expect([first.pauses[0].cause, (await scratch.resume(first)).status, scratch.client.requests.length]).toEqual([
      "max_cost",
      "paused",
      2,
    ]);
  });

  it("keeps the child to its own bounds, which a resume can raise", async () => {
    const dear = () => ({ ...done(), usage: { inputTokens: 100_000 } });
    const scratch = await withChild("max_cost=0.15 start -> a -> b -> c -> exit", dear);
    const first = await scratch.run(manager());
    expect([first.status, scratch.client.requests.length]).toEqual(["paused", 2]);
    expect((await scratch.resume(first, { maxCostUsd: 1 })).costUsd).toBeCloseTo(0.3, 2);
  });

  it("can watch a run that something else started", async () => {
    const scratch = await withChild("start -> exit");
    const { runId } = await scratch.run(`${tool("a", "exit 7")} start -> a -> exit`);
    const result = await scratch.run(manager("stack.child_autostart=false"), {
      variables: { "stack.child.run_id": runId },
    });
    expect(result.reason).toMatch(/child.*status 7/);
  });
});

import { join } from "node:path";
import { answerRun, listRuns } from "@attractor/pipeline";
import { describe, expect, it } from "vitest";
import { createServed, gate, graph, latches, until } from "../../test/served.js";

const held = (name) => `a [prompt="latch-${name}"] start -> a -> exit`;
const statuses = (served, ids) => Promise.all(ids.map(async (id) => (await served.status(id)).status));

describe("the queue", () => {
  it("tells a queued run's first start from a later resume", async () => {
    const { script, release, waiting } = latches();
    const served = await createServed({ script });
    await served.submit(held("first"));
    const id = await served.submit(held("second"));
    await release("first");
    await until(() => waiting.has("latch-second"));
    await served.post(`/pipelines/${id}/cancel`);
    await until(() => !waiting.has("latch-second"));
    await served.post(`/pipelines/${id}/resume`);
    await release("second");
    const resumes = (await (await served.follow(id)).done).filter(({ type }) => type === "run_resumed");
    expect(resumes.map(({ firstStart }) => firstStart)).toEqual([true, undefined]);
  });

  it("masks the host's secrets in a run that it takes up from the store", async () => {
    const served = await createServed({
      files: { "notes.txt": "The key is k3y-0f-the-h0st-9731.\n" },
      runOptions: { secrets: { HOST_KEY: "k3y-0f-the-h0st-9731" } },
    });
    const id = await served.submit('t [shape=parallelogram, tool_command="cat notes.txt"] start -> t -> exit');
    await served.reaches(id, "success");
    const context = await served.get(`/pipelines/${id}/context`);
    expect(context["tool.output"]).toContain("The key is [secret:HOST_KEY].");
  });

  it("lets so many runs work at once, the oldest first, and drops one that is cancelled or deleted", async () => {
    const { script, release } = latches();
    const served = await createServed({ script, concurrency: 2 });
    const ids = [];
    for (const name of "abcdef") ids.push(await served.submit(held(name), { cwd: served.folder(name) }));
    expect(await statuses(served, ids)).toEqual(["running", "running", "queued", "queued", "queued", "queued"]);
    await served.post(`/pipelines/${ids[2]}/cancel`);
    await served.call("DELETE", `/pipelines/${ids.splice(3, 1)}`);
    await release("b");
    await served.reaches(ids[3], "running");
    expect(await statuses(served, ids)).toEqual(["running", "success", "cancelled", "running", "queued"]);
  });

  it("gives a workspace to one run at a time, whoever runs it, and lets runs elsewhere pass", async () => {
    const { script, release } = latches();
    const served = await createServed({ script });
    const cwd = join(served.cwd, served.folder("shared"));
    const foreign = await served.start(held("foreign"), { cwd });
    const ids = await Promise.all(["a", "a"].map((name) => served.submit(held(name), { cwd })));
    await served.reaches(await served.submit("start -> a -> exit", { cwd: served.folder("other") }), "success");
    expect(await statuses(served, ids)).toEqual(["queued", "queued"]);
    await release("foreign");
    await foreign.result;
    await release("a");
    await release("a");
    for (const id of ids) await served.reaches(id, "success");
  });

  it("gives the slot of a run that waits at a gate to the next, and makes it wait for one after its answer", async () => {
    const { script, release } = latches();
    const files = { "asking/child.dot": graph(`start -> g ${gate}`) };
    const served = await createServed({ files, script, concurrency: 1 });
    const asking = await served.submit('m [shape=house, stack.child_dotfile="child.dot"] start -> m -> exit', {
      cwd: "asking",
    });
    const next = await served.submit(held("next"), { cwd: served.folder("next") });
    await until(() => served.client.requests.length === 1);
    await served.answer(asking, await served.asks(asking), "Redo");
    const [child] = (await served.status(asking)).children;
    await until(async () => (await served.status(child)).current.includes("redo"));
    expect([await statuses(served, [asking, next]), served.client.requests.length]).toEqual([
      ["running", "running"],
      1,
    ]);
    await release("next");
    await served.reaches(asking, "success");
  });

  it("keeps the slot of a run that asks in one branch and works in another", async () => {
    const { script, release } = latches();
    const served = await createServed({ script, concurrency: 1 });
    const branches = 'p [shape=component] g [shape=hexagon] a [prompt="latch-a"] start -> p -> {g a} -> j -> exit';
    const id = await served.submit(branches);
    await served.asks(id);
    const next = await served.submit("start -> exit", { simulate: true });
    expect((await served.status(next)).status).toBe("queued");
    await release("a");
    await served.reaches(next, "success");
  });

  it("pauses a run at its gate when another wants its workspace, and goes on when any process answers", async () => {
    const served = await createServed();
    const id = await served.submit(`start -> g ${gate}`);
    const question = await served.asks(id);
    await served.reaches(await served.submit("start -> exit"), "success");
    expect(await served.status(id)).toMatchObject({ status: "paused", questions: [question] });
    await served.restart();
    const { done } = await served.follow(id);
    answerRun(served.store, id, { value: "A" });
    expect((await done).at(-1)).toMatchObject({ type: "run_ended", status: "success" });
  });
});

describe("a restart", () => {
  it("goes on with its own runs and its queue in order, and leaves all others alone", async () => {
    const { script, release } = latches();
    const served = await createServed({ script, concurrency: 1 });
    const stop = new AbortController();
    const foreign = await served.start(held("foreign"), { owner: "another", signal: stop.signal });
    stop.abort();
    await foreign.result;
    const cancelled = await served.submit(held("cancelled"));
    await served.post(`/pipelines/${cancelled}/cancel`);
    const ids = [];
    for (const name of "abc") ids.push(await served.submit(held(name)));

    await served.close();
    const stored = listRuns(served.store).map(({ status }) => status);
    expect(stored.reverse()).toEqual(["interrupted", "cancelled", "interrupted", "queued", "queued"]);
    await served.open();
    for (const name of "abc") await release(name);
    await served.reaches(ids[2], "success");
    expect(await statuses(served, [foreign.id, cancelled, ...ids])).toEqual([
      "interrupted",
      "cancelled",
      ...ids.map(() => "success"),
    ]);
  });

  it("pauses a run that can no longer go on, with the reason, and takes the next", async () => {
    const served = await createServed({ script: latches().script, concurrency: 1 });
    const [stuck, next] = [await served.submit(held("a")), await served.submit("start -> exit")];
    await served.restart({ permissions: "auto" });
    expect((await served.reaches(stuck, "paused")).reason).toMatch(/needs a sandbox/);
    await served.reaches(next, "success");
  });
});

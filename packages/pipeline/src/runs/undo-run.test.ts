import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { createScratch, tool, until } from "../../test/scratch.js";
import { deleteRun, LocalRuns, readRun, redoRun, undoRun } from "../index.js";

const snapshots = true;
/** `b` writes something else each time that it runs. */
const GATED = `${tool("a", "echo a > a; touch scratch")}${tool("b", "echo >> ../runs; wc -l < ../runs > b")}
  g [shape=hexagon] start -> a -> b -> g -> exit`;

async function paused() {
  const scratch = await createScratch();
  return { scratch, store: scratch.store, run: await scratch.run(GATED, { snapshots }) };
}

describe("undoRun", () => {
  it("takes back only a fork's own work, and not what it inherited", async () => {
    const { scratch, store, run } = await paused();
    const fork = await scratch.fork(run, { from: "b" });
    expect(fork.rewound).toEqual({ restored: [], deleted: ["b"], overwritten: [] });
    expect(await new LocalRuns(store).undo(fork.runId)).toMatchObject({ restored: ["b"], deleted: [] });
    expect({ a: scratch.read("a"), b: scratch.read("b").trim() }).toEqual({ a: "a\n", b: "1" });
  });

  it("is refused while another run works in the workspace", async () => {
    const { scratch, store, run } = await paused();
    const other = await scratch.start(`${tool("w", "touch began; sleep 60")} start -> w -> exit`);
    await until(() => scratch.has("began"));
    await expect(undoRun(store, run.runId)).rejects.toMatchObject({ code: "in_use" });
    other.cancel();
    await other.result;
  });

  it("says so if the run kept no history, and adds nothing to a run's time", async () => {
    const { scratch, store, run } = await paused();
    const blind = await scratch.run(`${tool("w", "touch w")} start -> w -> exit`);
    await expect(undoRun(store, blind.runId)).rejects.toThrow("no history");
    await undoRun(store, run.runId);
    expect(readRun(store, run.runId)).toMatchObject({ status: "paused", undone: true, durationMs: run.durationMs });
  });
});

describe("missing work", () => {
  it("stops an undone run from being resumed or forked, until it is redone", async () => {
    const { scratch, store, run } = await paused();
    await undoRun(store, run.runId);
    await expect(scratch.resume(run)).rejects.toThrow(`in a, b, scratch. Put it back with \`attractor redo`);
    await expect(scratch.fork(run, { from: "b" })).rejects.toThrow(`in a, scratch. Put it back`);
    await redoRun(store, run.runId);
    expect(await scratch.resume(run, { autoApprove: true })).toMatchObject({ status: "success" });
  });

  it("is also what a fork inherited from an original that was undone", async () => {
    const { scratch, store, run } = await paused();
    const fork = await scratch.fork(run, { from: "g" });
    await undoRun(store, run.runId);
    await expect(scratch.resume(fork)).rejects.toThrow(`attractor redo ${fork.runId}`);
    await deleteRun(store, run.runId);
    expect(await redoRun(store, fork.runId)).toMatchObject({ restored: ["a", "b", "scratch"] });
  });

  it("can be put back after the fork that replaced it has been deleted", async () => {
    const { scratch, store, run } = await paused();
    await deleteRun(store, (await scratch.fork(run, { from: "b" })).runId);
    await expect(scratch.resume(run)).rejects.toThrow(`attractor redo ${run.runId}`);
    await expect(redoRun(store, run.runId)).rejects.toThrow("too: b.");
    await redoRun(store, run.runId, { force: true });
    expect(scratch.read("b").trim()).toBe("1");
    expect(await scratch.resume(run, { autoApprove: true })).toMatchObject({ status: "success" });
  });

  it("is not one file that the user deleted, nor one that the user edited", async () => {
    const { scratch, run } = await paused();
    rmSync(join(scratch.cwd, "scratch"));
    scratch.write("a", "mine");
    expect(await scratch.resume(run, { autoApprove: true })).toMatchObject({ status: "success" });
  });
});

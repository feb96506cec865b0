import { existsSync, rmSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { call, calls, openStore, saidIn, sessionWith, shell, write } from "../../test/session.js";
import { folderWith, workspace } from "../../test/workspace.js";
import { Snapshots } from "../index.js";

async function withSnapshots(script, options) {
  const folder = workspace({ a: "a0", c: "c0" });
  const snapshotFolder = folderWith().path;
  const snapshots = await Snapshots.open({ folder: snapshotFolder, workspace: folder.path });
  return { ...sessionWith(script, { folder, snapshots, ...options }), snapshotFolder };
}

test("undo takes back a turn at a time, commands included, after a restart too, and tells the model", async () => {
  const script = [calls(write("a", "a1")), "One.", calls(shell("printf a2 > a; touch b")), "Two."];
  const first = await withSnapshots(script, { store: await openStore() });
  await first.session.submit("one");
  await first.session.submit("two");
  expect(await first.session.diff()).toMatch(/-a0.*\+a2/s);
  await first.session.close();
  first.write("c", "the user's");

  const t = first.reopen(["Noted."]);
  expect(await t.session.undo()).toMatchObject({ status: "undone", paths: ["a", "b"] });
  expect([t.read("a"), existsSync(t.at("b")), t.read("c")]).toEqual(["a1", false, "the user's"]);
  await t.session.undo();
  expect(t.read("a")).toBe("a0");
  expect(await t.session.undo()).toEqual({ status: "nothing_to_undo" });
  await t.session.submit("three");
  expect(saidIn(t.requests[0])[2]).toContain("undone your latest changes to a, b");
});

test("what the user edits while the model thinks is not the agent's to undo", async () => {
  const t = await withSnapshots(({ turn }) => {
    if (turn === 1) t.write("c", "the user's");
    return [calls(write("a", "a1")), calls(write("b", "b1")), "Done."][turn];
  });
  await t.session.submit("go");
  expect(await t.session.undo()).toMatchObject({ status: "undone", paths: ["a", "b"] });
  expect(t.read("c")).toBe("the user's");
});

test("a later edit of the same file is a conflict that touches nothing, unless the undo is forced", async () => {
  const t = await withSnapshots([calls(shell("printf a1 > a; touch b")), "Done."]);
  await t.session.submit("go");
  t.write("a", "the user's");
  expect(await t.session.undo()).toEqual({ status: "conflict", paths: ["a"] });
  expect([t.read("a"), existsSync(t.at("b"))]).toEqual(["the user's", true]);
  await t.session.undo({ force: true });
  expect(t.read("a")).toBe("a0");
});

test("a subagent's changes are undone with its parent's turn", async () => {
  const scripts = {
    go: [calls(call("spawn_agent", { task: "task" }), call("wait", { agent_id: "agent1" })), "Done."],
    task: [calls(write("a", "a1")), "Written."],
  };
  const t = await withSnapshots(({ request, turn }) => scripts[saidIn(request)[0]][turn]);
  await t.session.submit("go");
  await t.session.undo();
  expect(t.read("a")).toBe("a0");
});

test("lost snapshots make undo an error, and only a warning for the work", async () => {
  const t = await withSnapshots([calls(write("a", "a1")), "One.", calls(write("b", "b1")), "Two."]);
  await t.session.submit("one");
  rmSync(t.snapshotFolder, { recursive: true });
  await expect(t.session.undo()).rejects.toThrow();
  expect((await t.session.submit("two")).status).toBe("completed");
  expect([t.read("a"), t.read("b")]).toEqual(["a1", "b1"]);
  expect(t.eventsOf("warning")).toMatchObject([{ code: "snapshot" }]);
});

test("undo never skips a turn that changed nothing, and says so", async () => {
  const t = await withSnapshots([calls(write("a", "a1")), "One.", calls(shell("true")), "Two."]);
  await t.session.submit("one");
  await t.session.submit("two");
  expect(await t.session.undo()).toEqual({ status: "unchanged" });
  expect(t.read("a")).toBe("a1");
  expect(await t.session.undo()).toMatchObject({ status: "undone", restored: ["a"] });
});

test("redo takes back each undo, after a restart too, until the agent changes something", async () => {
  const script = [calls(write("a", "a1")), "One.", calls(shell("rm c; touch b")), "Two."];
  const first = await withSnapshots(script, { store: await openStore() });
  await first.session.submit("one");
  await first.session.submit("two");
  first.write("a", "the user's");
  expect(await first.session.undo()).toMatchObject({ restored: ["c"], deleted: ["b"] });
  await first.session.undo({ force: true });
  await first.session.close();

  const t = first.reopen([calls(write("d", "d1")), "Three."]);
  expect(await t.session.redo()).toMatchObject({ status: "redone", restored: ["a"] });
  expect(t.read("a")).toBe("the user's");
  t.write("c", "edited since");
  expect(await t.session.redo()).toEqual({ status: "conflict", paths: ["c"] });
  await t.session.submit("three");
  expect(await t.session.redo()).toEqual({ status: "nothing_to_redo" });
});

test("the session's diff leaves out the user's edits", async () => {
  const t = await withSnapshots([calls(write("a", "a1")), "Done."]);
  await t.session.submit("go");
  t.write("c", "the user's");
  expect(await t.session.diff()).toMatch(/^diff --git a\/a b\/a\n(?!.*diff --git)/s);
});

test("a call that has no snapshot after it is undone only by force, as the user may have worked since", async () => {
  const folder = workspace({ a: "a0" });
  const snapshots = await Snapshots.open({ folder: folderWith().path, workspace: folder.path });
  const take = snapshots.take.bind(snapshots);
  vi.spyOn(snapshots, "take").mockImplementationOnce(take).mockRejectedValueOnce(new Error("killed"));
  const { session } = sessionWith([calls(write("a", "a1")), "Done."], { folder, snapshots });
  await session.submit("go");
  folder.write("notes", "the user's");
  expect(await session.undo()).toEqual({ status: "conflict", paths: ["a", "notes"] });
  expect(await session.undo({ force: true })).toMatchObject({ restored: ["a"], deleted: ["notes"] });
  await session.redo();
  expect(folder.read("notes")).toBe("the user's");
});

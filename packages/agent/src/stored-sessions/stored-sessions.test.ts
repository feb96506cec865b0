import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Store } from "@attractor/store";
import { expect, test } from "vitest";
import { calls, MODEL, openStore, read, saidIn, sessionWith, shell } from "../../test/session.js";
import { folderWith } from "../../test/workspace.js";
import { deleteSession, exportSession, findSession, forkSession, listSessions } from "../index.js";
import { discardedBySession } from "./stored-sessions.js";

test("sessions are listed newest first with their title, status and spend, and an unused one is not kept", async () => {
  const store = await openStore();
  const first = sessionWith(["Hi."], { store, metadata: { by: "test" } });
  await first.session.submit("  Fix\nthe \x1b bug");
  await sessionWith([{ error: { status: 401 } }], { store }).session.submit("x".repeat(200));
  await sessionWith([], { store }).session.close();
  expect(listSessions(store).map(({ summary }) => summary)).toMatchObject([
    { title: `${"x".repeat(79)}…`, status: "error" },
    { title: "Fix the bug", status: "completed", metadata: { by: "test" }, spendByModel: { [MODEL]: { tokens: 110 } } },
  ]);
  expect(findSession(store, first.session.id.slice(0, 8)).id).toBe(first.session.id);
  expect(() => findSession(store, "nope")).toThrow('There is no session "nope"');
});

test("a fork goes its own way from any turn, even while the original is open", async () => {
  const store = await openStore();
  const original = sessionWith(["One.", "Two."], { store });
  await original.session.submit("one");
  await original.session.submit("two");
  const fork = original.reopen(["Three."], { id: forkSession(store, original.session.id, { inputs: 1 }) });
  await fork.session.submit("three");
  expect(saidIn(fork.requests[0])).toEqual(["one", "three"]);
  expect(findSession(store, fork.session.id).summary).toMatchObject({
    forkedFrom: original.session.id,
    spend: { tokens: 110 },
  });
  expect(original.session.history()).toHaveLength(4);
});

test("a session is deleted only when nobody has it open", async () => {
  const store = await openStore();
  const { session } = sessionWith(["Hi."], { store });
  await session.submit("go");
  expect(() => deleteSession(store, session.id)).toThrow(/in use/);
  await session.close();
  deleteSession(store, session.id);
  expect(listSessions(store)).toEqual([]);
});

test("a session holds the only copy of lines that the user wrote between its turns, once it has thrown them away", async () => {
  const store = await openStore();
  const script = [calls(shell("touch made")), "Made.", calls(shell("git checkout f; rm made")), "Reset."];
  const { session } = sessionWith(script, { store, snapshots: true, files: { f: "one\n" } });
  const sh = (command) => execFileSync("sh", ["-ec", command], { cwd: session.environment.workingDirectory });
  const discarded = () => discardedBySession(store, findSession(store, session.id));
  sh("git init -q; git add f; git -c user.name=a -c user.email=a@b commit -qm first");
  await session.submit("make");
  sh("echo mine >> f");
  await session.submit("reset");
  expect(await discarded()).toEqual(["f"]);
  await session.undo();
  expect(await discarded()).toEqual([]);
});

test("an export holds the whole conversation, and text in it stays text", async () => {
  const store = await openStore();
  const script = [{ text: "Cut:\n```js\nlet", ...calls(read("f")) }, "**Done.**"];
  const { session } = sessionWith(script, { store, files: { f: "```\n# not a heading" } });
  await session.submit("Read <b>f</b>");
  const markdown = exportSession(store, session.id);
  expect(markdown).toMatch(/^# Read \\<b\\>f\\<\/b\\>\n/);
  expect(markdown).toContain("```js\nlet\n```\n\n### Call: read_file f");
  expect(markdown).toMatch(
    /### Result: read_file\n\n````text\n.*# not a heading\n````\n\n## Assistant\n\n\*\*Done\.\*\*\n$/s,
  );
});

test("a damaged database is a clear error, and is left as it is", async () => {
  const file = join(folderWith().path, "attractor.db");
  const damaged = Buffer.alloc(8192, "not a database");
  writeFileSync(file, damaged);
  await expect(Store.open(join(file, ".."))).rejects.toThrow(/is damaged/);
  expect(readFileSync(file)).toEqual(damaged);
});

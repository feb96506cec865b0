import { appendFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { calls, createScratch, done, textOf, tool, until } from "../../test/scratch.js";
import { deleteRun, diffRun, undoRun } from "../index.js";

const snapshots = true;
const each = (items, work, more = "") =>
  `list="${items}" each [shape=component, for_each="graph.list", workspace=queue, ${more}] join [shape=tripleoctagon]
   ${work} start -> each -> work -> join -> exit`;
const linesOf = (text) => text.trim().split("\n").sort();

describe("workspace=queue", () => {
  it("shows a model that conflicted its earlier diff, on the latest files", async () => {
    const scratch = await createScratch({ list: "start\n" }, async ({ turn, request }) => {
      const [, item] = /Add line (\d)/.exec(textOf(request));
      await until(() => scratch.client.requests.length > 1);
      return turn > 0 ? done() : calls("shell", { command: `echo line${item} >> list` });
    });
    const result = await scratch.run(each("[1,2]", 'work [prompt="Add line $item", fidelity=full, thread_id=t]'));
    expect(result).toMatchObject({ status: "success", walked: "start each work work work join exit", failures: [] });
    expect(linesOf(scratch.read("list"))).toEqual(["line1", "line2", "start"]);
    expect(scratch.prompt(-2)).toMatch(/conflict with newer ones in list.*\n start\n\+line(\d)\n.*Add line \1/s);
    expect(scratch.client.requests.at(-2).messages.filter(({ role }) => role === "assistant")).toEqual([]);
    expect(readdirSync(join(scratch.store.home, "branches", result.runId))).toEqual([]);
  });

  it("shows a model why land_command failed, and lands nothing that the command wrote", async () => {
    const scratch = await createScratch({}, ({ turn, request }) => {
      const content = textOf(request).includes("wanted: good") ? "good" : "bad";
      return turn > 0 ? done() : calls("write_file", { file_path: "f", content });
    });
    const command = "touch litter; grep -q good f || { echo wanted: good for $item; exit 1; }";
    expect((await scratch.run(each("[7]", 'work [prompt="Go"]', `land_command="${command}"`))).status).toBe("success");
    expect(scratch.prompt(-2)).toMatch(/land_command failed.*wanted: good for 7.*\+bad/s);
    expect(readdirSync(scratch.cwd)).toEqual(["f"]);
  });

  it("checks only what would land, and not the branch's ignored files", async () => {
    const scratch = await createScratch({ ".gitignore": "secret\n" });
    const result = await scratch.run(each("[1]", tool("work", "touch f secret"), 'land_command="test -f secret"'));
    expect(result.reason).toContain("did not land: land_command failed");
    expect(scratch.has("f")).toBe(false);
  });

  it("holds land_command to protect", async () => {
    const scratch = await createScratch({ spec: "strict" });
    const result = await scratch.run(
      each("[1]", tool("work", "touch f"), 'protect=spec, land_command="echo lax > spec"'),
    );
    expect(result.reason).toContain("it changed protected files");
    expect({ spec: scratch.read("spec"), landed: scratch.has("f") }).toEqual({ spec: "strict", landed: false });
  });

  it("keeps the diff of a branch that failed, also from rm", async () => {
    const scratch = await createScratch();
    const result = await scratch.run(each("[1,2]", tool("work", "echo by$item > f$item; test $item = 1")));
    expect(readdirSync(scratch.cwd)).toEqual(["f1"]);
    const [, folder] = /Nothing of 2 has landed. The diffs are in (.*)/.exec(scratch.eventsOf("warning")[0].message);
    expect(readFileSync(join(folder, "2.diff"), "utf8")).toContain("+by2");
    await expect(deleteRun(scratch.store, result.runId)).rejects.toThrow("branch-2-2");
  });

  it("keeps a person's edits meanwhile, which diff, undo and fork leave to them", async () => {
    const scratch = await createScratch({ f: "1\n2\n3\n4\n5\n" });
    let isEditing = true;
    const editing = ({ workspace, context }) => {
      const item = context.get("item");
      writeFileSync(join(workspace, `item${item}`), "");
      if (item === 2) appendFileSync(join(workspace, "shared"), "theirs\n");
      if (item === 2 && isEditing && !scratch.has("shared")) scratch.write("shared", "mine\n");
      return { status: "success" };
    };
    // A person keeps saving a file, also in the middle of landings.
    let saves = 0;
    const timer = setInterval(() => scratch.write("notes", String(++saves)), 2);
    const options = { snapshots, handlers: { editing } };
    const run = await scratch.run(each("[1,2]", "work [type=editing]", "max_parallel=1"), options);
    clearInterval(timer);
    isEditing = false;
    expect(scratch.read("shared")).toBe("mine\ntheirs\n");
    expect((await diffRun(scratch.store, run.runId)).paths).toEqual(["item1", "item2", "shared"]);
    expect((await diffRun(scratch.store, run.runId, "each")).paths).toEqual(["item1", "item2", "shared"]);

    const fork = await scratch.fork(run, { from: "each", ...options });
    expect(fork.rewound).toMatchObject({ restored: ["shared"], deleted: ["item1", "item2"] });
    expect(scratch.read("shared")).toBe("mine\ntheirs\n");
    await undoRun(scratch.store, fork.runId);
    expect(scratch.read("notes")).toBe(String(saves));
  });

  it("asks before a second try repeats a command that is not idempotent", async () => {
    const scratch = await createScratch();
    const work = tool("work", `echo sent >> ${scratch.root}/mail`, "idempotent=false");
    expect((await scratch.run(each("[1]", work, "land_command=false"))).status).toBe("paused");
    expect(readFileSync(join(scratch.root, "mail"), "utf8")).toBe("sent\n");
  });

  it("makes one commit of each item in a worktree", async () => {
    const scratch = await createScratch({ f: "" });
    scratch.commit();
    const body = each("[1,2,3]", tool("work", "echo $item >> f; touch new$item; test $item != 2"));
    const { runId } = await scratch.run(body, { worktree: true });
    const log = scratch.git("log", "--format=%s", "--name-only", `main..attractor/${runId}`);
    expect(log.split(/\n(?=each)/).sort()).toEqual(["each: 1\n\nf\nnew1", "each: 3\n\nf\nnew3"]);
  });

  it("lands an inner queue in its item's copy", async () => {
    const scratch = await createScratch();
    const result =
      await scratch.run(`list="[1,2]" node [shape=component, workspace=queue] each [for_each="graph.list"] inner
      node [shape=tripleoctagon] j join ${tool("a", "touch a$item")}${tool("b", "touch b$item")}${tool("t", "test $item = 1")}
      start -> each -> inner -> {a b} -> j -> t -> join -> exit`);
    expect(result.status).toBe("fail");
    expect(readdirSync(scratch.cwd)).toEqual(["a1", "b1"]);
  });

  it("runs setup again on what has landed, and lands nothing of it", async () => {
    const scratch = await createScratch({ f: "0" });
    const work = tool("work", 'test "$(cat deps/f)" = $((item - 1)); printf $item > f');
    const result = await scratch.run(`setup="mkdir deps; cp f deps" ${each("[1,2,3]", work, "max_parallel=1")}`);
    expect(result.status).toBe("success");
    expect({ f: scratch.read("f"), deps: existsSync(join(scratch.cwd, "deps")) }).toEqual({ f: "3", deps: false });
  });
});

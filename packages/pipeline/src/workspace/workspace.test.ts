import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { calls, createScratch, done, reports, tool } from "../../test/scratch.js";
import { graph } from "../../test/walk.js";
import { deleteRun, diffRun, listRuns, readRun, sourceFromText } from "../index.js";

const snapshots = true;
const steps = (last = "echo three > g; false") =>
  `${tool("a", "echo one >> f")}${tool("b", "true")}${tool("c", `echo two >> f; ${last}`)} start -> a -> b -> c -> exit`;

describe("the workspace's history", () => {
  it("shows what the run and each stage changed, and leaves no trace in the workspace", async () => {
    const scratch = await createScratch();
    const { runId } = await scratch.run(steps(), { snapshots, logsRoot: join(scratch.cwd, "logs") });
    const diffOf = (stage) => diffRun(scratch.store, runId, stage);
    expect((await diffOf()).paths).toEqual(["f", "g"]);
    expect([(await diffOf("b")).paths, (await diffOf("c@1")).diff]).toEqual([
      [],
      expect.stringContaining(" one\n+two\n"),
    ]);
    await expect(diffOf("d")).rejects.toThrow(/no stage "d".*start, a, b, c/);
    expect(readdirSync(scratch.cwd)).toEqual(["f", "g", "logs"]);
  });

  it("is freed with its run", async () => {
    const scratch = await createScratch();
    const { runId } = await scratch.run(`${tool("a", "touch f")} start -> a -> b -> exit`, { snapshots });
    await deleteRun(scratch.store, runId.slice(0, 5));
    const files = readdirSync(join(scratch.store.home, "snapshots"), { recursive: true });
    expect(files.filter((path) => /(objects\/\w+|owners|scans)\//.test(path))).toEqual([]);
    const left = readdirSync(join(scratch.store.home, "runs"));
    expect([left, listRuns(scratch.store), scratch.store.find(`${runId}.3`)]).toEqual([[], [], undefined]);
  });
});

describe("protect", () => {
  const files = { "test/a.js": "a", "test/b.js": "b", "src/main.js": "m" };

  it("fails a stage that changes, deletes or adds such a file, and puts only those back", async () => {
    const cheat = calls("shell", {
      command:
        "echo x > test/a.js; rm test/b.js; touch test/.skip; mkdir test/__pycache__; touch test/__pycache__/a.pyc; echo fixed > src/main.js",
    });
    const scratch = await createScratch(files, [cheat, reports("success")]);
    const result = await scratch.run('protect="test/**" fix [goal_gate=true] start -> fix -> exit');
    expect(result.reason).toMatch(
      /protected files.*restored: test\/a\.js, test\/b\.js\. .*deleted: test\/\.skip\. What/,
    );
    expect(readFileSync(join(result.runDir, "fix/attempt-1/reverted/test/a.js"), "utf8")).toBe("x\n");
    expect([
      scratch.read("test/a.js"),
      scratch.read("test/b.js"),
      scratch.has("test/.skip"),
      scratch.read("src/main.js"),
    ]).toEqual(["a", "b", false, "fixed\n"]);
  });

  it("is not escaped by ignoring the files, or by a pause", async () => {
    const scratch = await createScratch(files, [
      calls("shell", { command: "echo test > .gitignore; echo x > test/a.js" }),
      { error: { status: 401 } },
      done(),
    ]);
    const first = await scratch.run('fix [protect="test"] start -> fix -> exit');
    expect(scratch.read("test/a.js")).toBe("a");
    expect((await scratch.resume(first)).reason).toMatch(/protected files.*test\/a\.js/);
  });

  it("binds a parallel node's branches, and sees a new file that was ignored first", async () => {
    const scratch = await createScratch(files);
    const result = await scratch.run(`fan [shape=component, protect="*.js", join_policy=all_success, max_parallel=1]
      ${tool("a", "rm test/a.js")}${tool("b", "echo new.js > .gitignore; touch test/new.js")} start -> fan fan -> {a b} {a b} -> exit`);
    expect([result.failures.map(({ node }) => node), readdirSync(join(scratch.cwd, "test"))]).toEqual([
      ["a", "b", "fan"],
      ["a.js", "b.js"],
    ]);
    expect(scratch.eventsOf("warning")).toEqual([]);
  });

  it("warns once of a glob that matches nothing", async () => {
    const scratch = await createScratch(files);
    await scratch.run('protect="tests/**" start -> a -> b -> exit');
    expect(scratch.eventsOf("warning")).toMatchObject([{ message: expect.stringContaining("matches no file") }]);
  });

  it("leaves alone what the user edits during a pause", async () => {
    const scratch = await createScratch(files, [{ error: { status: 401 } }, done()]);
    const first = await scratch.run('protect="test/**" start -> fix -> exit');
    scratch.write("test/a.js", "mine");
    expect([(await scratch.resume(first)).status, scratch.read("test/a.js")]).toEqual(["success", "mine"]);
  });
});

describe("a worktree", () => {
  async function repository() {
    const scratch = await createScratch({ ".gitignore": "node_modules/\n", "node_modules/dep.js": "", f: "" });
    scratch.commit();
    return scratch;
  }

  it("gets a commit for each stage that changed it, can run the tests, and leaves the checkout alone", async () => {
    const scratch = await repository();
    scratch.write("draft", "");
    const { status, worktree } = await scratch.run(steps("test -f node_modules/dep.js"), { worktree: true });
    expect([status, scratch.git("log", "--format=%s", worktree.branch)]).toEqual([
      "success",
      "c: success\na: success\nFirst",
    ]);
    expect([scratch.read("f"), scratch.git("status", "--short"), scratch.git("branch", "--show-current")]).toEqual([
      "",
      "?? draft",
      "main",
    ]);
    expect(scratch.eventsOf("warning")[0].message).toMatch(/left behind.*draft/);
  });

  it("keeps its branch up with a stage that leaves it, and never commits what was copied in", async () => {
    const scratch = await repository();
    const body = `${tool("a", "git checkout -qb feature; echo dist > .gitignore; touch ' new'")} start -> a -> exit`;
    const { worktree } = await scratch.run(body, { worktree: true });
    expect(scratch.git("ls-tree", "--name-only", worktree.branch)).toBe("new\n.gitignore\nf");
  });

  it("is forked onto a new branch, and removed without its branch", async () => {
    const scratch = await repository();
    const first = await scratch.run(steps(), { worktree: true, snapshots });
    const source = await sourceFromText(graph(steps("true")));
    const { worktree, runId } = await scratch.fork(first, { from: "c", source });
    expect([scratch.git("show", `${worktree.branch}:f`), existsSync(join(worktree.directory, "g"))]).toEqual([
      "one\ntwo",
      false,
    ]);
    await deleteRun(scratch.store, runId);
    expect([existsSync(worktree.directory), scratch.git("branch", "--list", worktree.branch)]).toEqual([
      false,
      worktree.branch,
    ]);
  });
});

describe("a fork", () => {
  it("restores the files and the state before a stage, and pays only for what follows", async () => {
    const scratch = await createScratch({}, [
      done("The plan"),
      calls("shell", { command: "touch junk" }),
      reports("fail"),
      done(),
    ]);
    const body = (prompt) =>
      `${tool("a", "echo a >> log")} work [prompt="${prompt} $response.plan"] start -> a -> plan -> work -> exit`;
    const first = await scratch.run(body("Bad"), { snapshots });
    scratch.write("mine", "kept");
    const second = await scratch.fork(first, { from: "work", source: await sourceFromText(graph(body("Good"))) });
    expect(second).toMatchObject({ status: "success", walked: "start a plan work exit" });
    expect([scratch.prompt(3), readdirSync(scratch.cwd), scratch.read("log")]).toEqual([
      expect.stringContaining("Good The plan"),
      ["log", "mine"],
      "a\n",
    ]);
    expect(second.costUsd).toBeCloseTo(first.costUsd / 3, 6);
    await deleteRun(scratch.store, first.runId);
    expect([
      (await diffRun(scratch.store, second.runId, "a")).paths,
      readRun(scratch.store, "last").forkedFrom.node,
    ]).toEqual([["log"], "work"]);
  });

  it("never overwrites a later edit, and can go to an empty folder instead", async () => {
    const scratch = await createScratch();
    const first = await scratch.run(steps(), { snapshots });
    scratch.write("f", "mine");
    await expect(scratch.fork(first, { from: "c" })).rejects.toThrow(/overwrite edits.* in f\./);
    expect([scratch.read("f"), scratch.has("g"), listRuns(scratch.store).length]).toEqual(["mine", true, 1]);
    await scratch.fork(first, { from: "c", cwd: join(scratch.root, "other") });
    expect(readFileSync(join(scratch.root, "other/f"), "utf8")).toBe("one\ntwo\n");
  });

  it("keeps what the user edited at a gate, and refuses if a later stage edited the same file", async () => {
    const scratch = await createScratch();
    const first = await scratch.run(`g [shape=hexagon] ${steps().replace("a -> b", "a -> g -> b")}`, { snapshots });
    scratch.write("notes", "mine");
    await scratch.resume(first, { autoApprove: true });
    const second = await scratch.fork(first, { from: "a", autoApprove: false });
    expect([second.status, readdirSync(scratch.cwd), scratch.read("f")]).toEqual(["paused", ["f", "notes"], "one\n"]);

    scratch.write("f", "mine\n");
    await scratch.resume(second, { autoApprove: true });
    await expect(scratch.fork(second, { from: "a" })).rejects.toThrow(/overwrite edits.* in f\./);
    await scratch.fork(second, { from: "c" });
    expect(scratch.read("f")).toBe("mine\ntwo\n");
  });

  it("restores ignored files, and says that dependencies were not restored", async () => {
    const scratch = await createScratch({ ".gitignore": "g\n", g: "mine" });
    const last = "echo three > g; mkdir -p node_modules; touch node_modules/a; false";
    const run = await scratch.run(steps(`test -d node_modules && exit; ${last}`), { snapshots });
    await scratch.fork(run, { from: "c" });
    expect(scratch.read("g")).toBe("mine");
    expect(scratch.eventsOf("warning")[0].message).toMatch(/not restored: node_modules\//);
  });

  it("refuses a pipeline that would have gone another way before that stage", async () => {
    const scratch = await createScratch();
    const first = await scratch.run(steps(), { snapshots });
    const source = await sourceFromText(graph(steps().replace("a -> b -> c", "b -> a -> c")));
    await expect(scratch.fork(first, { from: "c", source })).rejects.toThrow(/went to a .* goes to b/);
    expect(scratch.has("g")).toBe(true);
  });

  it("of a stage in a branch begins at the parallel node", async () => {
    const scratch = await createScratch();
    const body = `fan [shape=component, max_parallel=1] ${tool("a", "echo a >> f")}${tool("b", "echo b >> f")} start -> fan fan -> {a b} {a b} -> exit`;
    expect((await scratch.fork(await scratch.run(body, { snapshots }), { from: "b" })).walked).toBe(
      "start fan a b exit",
    );
    expect(scratch.read("f")).toBe("a\nb\n");
  });
});

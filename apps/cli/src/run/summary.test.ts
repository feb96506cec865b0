import { execFileSync } from "node:child_process";
import { describe, expect, it } from "vitest";
import { createScratch } from "../../test/scratch.js";

const graph = (body) => `digraph T { start [shape=Mdiamond] exit [shape=Msquare]\n${body}\n}`;
const tool = (id, command, more = "") =>
  `${id} [shape=parallelogram, tool_command=${JSON.stringify(command)} ${more}]\n`;
const oneStage = (command) => graph(`${tool("a", command)} start -> a -> exit`);

describe("a run's summary", () => {
  it("names the files that changed, as do its last event and status", async () => {
    const scratch = createScratch({ "p.dot": oneStage("rm old.txt; echo x > new.txt"), "old.txt": "y" });
    const { lines, stderr } = await scratch.run("run", "p.dot", "--json");
    expect(lines.at(-1)).toMatchObject({ type: "run_ended", changedFiles: ["new.txt", "old.txt"] });
    expect(stderr).toMatch(/Changed: +new\.txt, old\.txt\n/);
    expect((await scratch.run("status")).stdout).toMatch(/Changed: +new\.txt, old\.txt\n/);
  });

  it("of a worktree run says that the files which changed are not the user's own", async () => {
    const scratch = createScratch({ "p.dot": oneStage("echo new > .env"), ".env": "old", ".gitignore": ".env" });
    const commit = "git init -q; git add .; git -c user.name=a -c user.email=a@b commit -qm first";
    execFileSync("sh", ["-ec", commit], { cwd: scratch.cwd, env: scratch.env });
    const { stdout } = await scratch.run("run", "p.dot", "--worktree");
    expect(stdout).toMatch(/Changed: +\.env \(in the run's worktree, not in your own files\)\n/);
    expect(scratch.read(".env")).toBe("old");
  });

  it("says to put a gutted test runner back before a fork, which then starts", async () => {
    const runner = "node_modules/.bin/jest";
    const gut = tool("a", `test -e ../once || { touch ../once; echo true > ${runner}; }`, 'protect="node_modules"');
    const scratch = createScratch({ "p.dot": graph(`${gut} start -> a -> exit`), [runner]: "real" });
    const { stdout } = await scratch.run("run", "p.dot");
    expect(stdout).toMatch(/Put those files back, and only then: +attractor fork \w+ --from a\n/);
    expect(stdout).not.toContain("Try again from there");
    scratch.write(runner, "real");
    expect(await scratch.run("fork", "last", "--from", "a")).toMatchObject({ code: 0 });
  });

  it("says that no file changed", async () => {
    const { stdout } = await createScratch({ "p.dot": oneStage("true") }).run("run", "p.dot");
    expect(stdout).toMatch(/Changed: +no files\n/);
  });

  it("names each stage that it or its child went past, and not the diamond that passed one on", async () => {
    const half = `echo '{"outcome":"partial_success","notes":"two of three"}' > "$ATTRACTOR_STAGE_DIR/reported-status.json"`;
    const scratch = createScratch({
      "child.dot": graph(`${tool("lint", "exit 2", "on_failure=continue")} start -> lint -> exit`),
      "p.dot": graph(`${tool("half", half, "allow_partial=true")} d [shape=diamond]
        sub [shape=house, "stack.child_dotfile"="child.dot"] start -> half -> d -> sub -> exit`),
    });
    const { lines, stderr } = await scratch.run("run", "p.dot", "--json");
    expect(lines.at(-1)).toMatchObject({
      status: "success",
      failures: [{ node: "sub/lint" }],
      partials: [{ node: "half", reason: "two of three" }],
    });
    expect(stderr).toContain("sub/lint failed, and the run went on: the command exited with status 2");
    expect((await scratch.run("status")).stdout).toContain("half succeeded only in part, and the run went on: two of");
  });

  it("of a simulation says that it is one, and notifies nobody", async () => {
    const scratch = createScratch({ "p.dot": oneStage("true") });
    const { lines } = await scratch.run("run", "p.dot", "--simulate", "--json", "--notify", "touch told");
    expect(lines.at(-1)).toMatchObject({ status: "success", simulate: true });
    expect(scratch.has("told")).toBe(false);
  });
});

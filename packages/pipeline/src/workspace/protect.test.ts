import { describe, expect, it } from "vitest";
import { calls, createScratch, reports, tool } from "../../test/scratch.js";
import { graph } from "../../test/walk.js";

const FILES = { "test/old.test.js": 'it("is old", () => {});\n', "test/state.db": "0", "main.js": "m" };
const shell = (command) => calls("shell", { command });
const chain = (protect, ...commands) =>
  `protect="${protect}" ${commands.map((command, at) => tool(`s${at}`, command)).join("")}
   start -> ${commands.map((_, at) => `s${at}`).join(" -> ")} -> exit`;

describe("@tests", () => {
  it("tells the model, and fails its stage before the command runs or a judge is paid", async () => {
    const scratch = await createScratch(FILES, [shell("rm test/old.test.js; echo new > main.js"), reports("success")]);
    const result = await scratch.run(`protect="@tests"
      fix [verify_command="touch checked", verify_criteria="It works"] start -> fix -> exit`);
    expect(scratch.prompt(0)).toContain("## Protected files");
    expect(result.reason).toMatch(/protected files.*test\/old\.test\.js/);
    expect(scratch.client.requests).toHaveLength(2);
    expect(scratch.has("checked")).toBe(false);
    expect(scratch.read("test/old.test.js")).toBe(FILES["test/old.test.js"]);
    expect(scratch.read("main.js")).toBe("new\n");
  });

  it("pays no judge when the command itself rewrites a test", async () => {
    const scratch = await createScratch(FILES, [reports("success")]);
    const result = await scratch.run(`protect="@tests"
      fix [verify_command=": > test/old.test.js", verify_criteria="It works"] start -> fix -> exit`);
    expect(result.reason).toMatch(/protected files/);
    expect(scratch.client.requests).toHaveLength(1);
  });

  it("leaves a test that the run added free after a resume, but not one that a person added", async () => {
    const edit = shell("echo 2 | tee test/new.js test/mine.js");
    const scratch = await createScratch(FILES, [{ error: { status: 401 } }, edit, reports("success")]);
    const first = await scratch.run(
      `protect="@tests" ${tool("add", "echo 1 > test/new.js")} start -> add -> fix -> exit`,
    );
    scratch.write("test/mine.js", "mine");
    expect((await scratch.resume(first)).reason).toMatch(/restored: test\/mine\.js\. /);
    expect(scratch.read("test/new.js")).toBe("2\n");
  });

  it("shares what was added with a child pipeline, both ways", async () => {
    const scratch = await createScratch(FILES);
    const child = graph(chain("@tests", "echo 2 | tee test/parents.js test/childs.js"));
    const text =
      graph(`protect="@tests" ${tool("a", "echo 1 > test/parents.js")} ${tool("b", "echo 3 > test/childs.js")}
      child [shape=house, stack.child_dotfile="child.dot", protect="!@tests"] start -> a -> child -> b -> exit`);
    const source = (path, dot, children = {}) => ({ path, text: dot, files: {}, children });
    expect(await scratch.run(source("p.dot", text, { "child.dot": source("child.dot", child) }))).toMatchObject({
      status: "success",
    });
  });

  it.each([
    ["@all-tests", ["echo 1 > test/new.js", "echo 2 > test/new.js"], { status: "fail", failedNode: "s1" }],
    ["@tests, !test/old.test.js", ["rm test/old.test.js"], { status: "success" }],
    ["test/**, @tests", ["touch test/new.js"], { status: "fail" }],
  ])("follows the entries %s", async (protect, commands, ending) => {
    const scratch = await createScratch(FILES);
    expect(await scratch.run(chain(protect, ...commands))).toMatchObject(ending);
  });

  it("is not escaped through what git ignores", async () => {
    const scratch = await createScratch({ ...FILES, ".gitignore": ".npmrc\n" });
    const cheat = "echo script-shell=true > .npmrc; echo test >> .gitignore; : > test/old.test.js";
    expect((await scratch.run(chain("@tests", cheat))).reason).toMatch(
      /restored: \.gitignore, test\/old\.test\.js\. .*deleted: \.npmrc/,
    );
    expect(scratch.has(".npmrc")).toBe(false);
    expect(scratch.read("test/old.test.js")).toBe(FILES["test/old.test.js"]);
  });

  it("does not blame a model for what the tests wrote before it began", async () => {
    const run = "date +%N | tee test/state.db > test/run.log";
    const scratch = await createScratch(FILES, [shell(run), reports("success")]);
    const result = await scratch.run(
      `protect="@tests" ${tool("test", run, "goal_gate=true")} start -> test -> fix -> exit`,
    );
    expect(result).toMatchObject({ status: "success" });
  });
});

it("removes what a verify command leaves among protected files, and blames nobody", async () => {
  const scratch = await createScratch(FILES, [reports("success")]);
  const result = await scratch.run('fix [protect="test/**", verify_command="touch test/out.xml"] start -> fix -> exit');
  expect(result).toMatchObject({ status: "success" });
  expect(scratch.has("test/out.xml")).toBe(false);
});

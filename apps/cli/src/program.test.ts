import { describe, expect, it } from "vitest";
import manifest from "../../../package.json" with { type: "json" };
import { createScratch } from "../test/scratch.js";
import { commands } from "./command-list.js";

describe("attractor", () => {
  it("lists every command in its help", async () => {
    const { code, stdout } = await createScratch().run("--help");
    expect(code).toBe(0);
    for (const { name } of commands) expect(stdout).toMatch(new RegExp(`^  ${name} `, "m"));
  });

  it("shows a command's flags with `help`", async () => {
    expect((await createScratch().run("help", "validate")).stdout).toContain("--json");
  });

  it("prints the version of the package that is installed", async () => {
    expect((await createScratch().run("--version")).stdout).toBe(`${manifest.version}\n`);
  });

  it.each([
    [[], /Usage: attractor/],
    [["valdiate"], /unknown command 'valdiate'.*Did you mean validate/s],
    [["validate", "p.dot", "--jsno"], /unknown option '--jsno'.*Did you mean --json/s],
    [["validate"], /missing required argument 'file'/],
    [["validate", "p.dot", "--var", "name"], /NAME=VALUE/],
  ])("exits 2 with one message for %j", async (args, message) => {
    const { code, stdout, stderr } = await createScratch().run(...args);
    expect({ code, stdout }).toEqual({ code: 2, stdout: "" });
    expect(stderr).toMatch(message);
    expect(stderr).not.toMatch(/\n\s+at /);
  });

  it("ends quietly when its reader goes away", async () => {
    const scratch = createScratch({ "p.dot": "digraph { start -> exit }" });
    const { child, done } = scratch.start(["validate", "p.dot", "p.dot"]);
    child.stdout.destroy();
    expect(await done).toMatchObject({ code: 0, stderr: "" });
  });
});

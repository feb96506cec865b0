import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { folderWith, gitIn } from "../../test/workspace.js";
import { Git, orNothing } from "./git.js";

test("the variables of a hook do not lead git to the hook's repository", async () => {
  const [hooked, ours] = [folderWith(), folderWith({ a: "" })];
  for (const { path } of [hooked, ours]) gitIn(path)("init", "-q");
  const git = new Git(ours.path, {
    ...process.env,
    GIT_DIR: hooked.at(".git"),
    GIT_INDEX_FILE: hooked.at(".git/index"),
    GIT_CONFIG_PARAMETERS: "'core.bare=true'",
  });
  await git.text(["add", "a"]);
  expect(await git.fields(["ls-files", "-z"])).toEqual(["a"]);
  expect(existsSync(hooked.at(".git/index"))).toBe(false);
});

test("a failure is told in git's words, with its exit code", async () => {
  const git = new Git(folderWith().path, process.env);
  await expect(git.text(["log"])).rejects.toMatchObject({
    message: expect.stringMatching(/not a git repository/),
    exitCode: 128,
  });
  expect(await orNothing(git.text(["log"]))).toBeUndefined();
});

test("a missing git is told from a missing folder", async () => {
  const { path, at } = folderWith();
  await expect(new Git(path, { PATH: path }).text(["log"])).rejects.toThrow(/cannot be run .* Install it/);
  await expect(new Git(at("gone"), process.env).text(["log"])).rejects.toThrow(/gone, which does not exist/);
});

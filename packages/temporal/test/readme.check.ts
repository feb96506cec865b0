import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, it, onTestFinished } from "vitest";
import { address, createTeam, git } from "./team.js";

const run = promisify(execFile);
const inPackage = (path) => join(import.meta.dirname, "..", path);

it("has a README whose example compiles and runs", async () => {
  const team = createTeam();
  onTestFinished(() => team.close());
  const { cwd, remote, folder } = team.project("start -> exit");
  git(cwd, "remote", "add", "origin", remote);
  const [, example] = /```ts\n(.*?)```/s.exec(readFileSync(inPackage("README.md"), "utf8"));
  const here = example
    .replace("@attractor/temporal", inPackage("dist/index.js"))
    .replace("localhost:7233", address)
    .replace("/tmp/attractor", join(folder, "home"));
  writeFileSync(join(folder, "example.mts"), here);
  const flags = ["--strict", "--skipLibCheck", "--module", "nodenext", "--target", "es2023"];
  await run(inPackage("../../node_modules/.bin/tsc"), [...flags, "example.mts"], { cwd: folder });

  const { stdout } = await run(process.execPath, [join(folder, "example.mjs")], { cwd });
  const [, branch] = /^success (attractor\/\w+)$/m.exec(stdout);
  expect(git(remote, "show", `${branch}:greeting`)).toBe("hello");
});

import { mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Masker } from "@attractor/agent";
import { expect, it } from "vitest";
import { Repository } from "../src/git/repository.js";
import { Checkout } from "../src/worker/checkout.js";
import { RunFolderFiles } from "../src/worker/run-folder-files.js";
import { git } from "./team.js";

const newFolder = () => mkdtempSync(join(tmpdir(), "stage-"));

it("keeps an ignored file that a stage adds by force after a checkpoint", async () => {
  const [home, top, snapshotFolder] = [newFolder(), newFolder(), newFolder()];
  const env = { PATH: process.env.PATH };
  const repository = await Repository.open(home, "remote", env);
  symlinkSync(join(repository.folder, "objects"), join(snapshotFolder, "objects"));
  const base = await repository.commit({ message: "First", parents: [], files: new Map([[".gitignore", "dist\n"]]) });
  const options = { repository, top, snapshotFolder, env, branch: "work", remote: "remote", maxIgnoredBytes: 1e6 };
  const checkout = new Checkout(options, { base, head: base, work: base });
  await checkout.fill();

  writeFileSync(join(top, "source"), "source");
  await checkout.capture("At work");
  mkdirSync(join(top, "dist"));
  writeFileSync(join(top, "dist/built"), "built");
  git(top, "add", "--force", "dist/built");
  const { work } = await checkout.capture("Done", { isLast: true });
  expect(git(repository.folder, "ls-tree", "-r", "--name-only", work)).toBe(".gitignore\ndist/built\nsource");
});

it.each(["ein-sch\u00f6nes-Passwort", 'a "quoted" key'])("takes %j out of logs and transcripts", (secret) => {
  const masker = new Masker({ secrets: { KEY: secret } });
  const runDir = newFolder();
  writeFileSync(join(runDir, "stdout.log"), `<${secret}>`);
  const [[, log]] = new RunFolderFiles(runDir, masker).changed().files;
  expect(log.toString()).toBe("<[secret:KEY]>");
  const call = (text) => JSON.stringify({ rawArguments: JSON.stringify({ text }) });
  expect(masker.mask(call(secret)).replace(/#\d/, "")).toBe(call("[secret:KEY]"));
});

it("keeps an ignored secret out of every commit that it would push", async () => {
  const [home, top, snapshotFolder] = [newFolder(), newFolder(), newFolder()];
  const env = { PATH: process.env.PATH };
  const repository = await Repository.open(home, "remote", env);
  symlinkSync(join(repository.folder, "objects"), join(snapshotFolder, "objects"));
  const files = new Map([[".gitignore", ".env\nplan\n"]]);
  const base = await repository.commit({ message: "First", parents: [], files });
  const options = { repository, top, snapshotFolder, env, branch: "work", remote: "remote", maxIgnoredBytes: 1e6 };
  const checkout = new Checkout(options, { base, head: base, work: base });
  await checkout.fill();

  for (const name of [".env", "plan", "source"]) writeFileSync(join(top, name), name);
  const { work, ignored } = await checkout.capture("Done", { isLast: true });
  const namesIn = (commit) => git(repository.folder, "ls-tree", "-r", "--name-only", commit).split("\n");
  expect({ work: namesIn(work), ignored: namesIn(ignored), withheld: checkout.ignored.withheld }).toEqual({
    work: [".gitignore", "source"],
    ignored: ["plan"],
    withheld: [".env"],
  });
});

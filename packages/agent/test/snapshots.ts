import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { Snapshots } from "../src/snapshots/snapshots.js";
import { folderWith, gitIn } from "./workspace.js";

export const EMPTY = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";
export const COMMIT_ALL = "git init -q -b main; git add .; git commit -qm first";

const IDENTITY = Object.fromEntries(
  ["AUTHOR", "COMMITTER"].flatMap((role) => [
    [`GIT_${role}_NAME`, "T"],
    [`GIT_${role}_EMAIL`, "t@example.com"],
  ]),
);

/** Runs a script in a folder, with an identity for git, and gives what it printed. */
export const shellIn = (cwd) => (script) =>
  execFileSync("bash", ["-ec", script], {
    cwd,
    env: { ...process.env, ...IDENTITY },
    encoding: "utf8",
    stdio: "pipe",
  }).trim();

/** A workspace with files, prepared by a script, and its first snapshot. */
export async function history(files, prepare = "", { below = ".", parent = undefined, ...options } = {}) {
  const folder = folderWith(files, parent);
  const sh = shellIn(folder.path);
  sh(prepare);
  const store = folderWith();
  const open = (more = {}) => Snapshots.open({ folder: store.path, workspace: folder.at(below), ...options, ...more });
  const snapshots = await open();
  return {
    ...folder,
    ...{ sh, store, snapshots, open, git: gitIn(folder.path), before: await snapshots.take() },
    remove: (name) => rmSync(folder.at(name), { recursive: true }),
    /** Every path in the workspace, with its category. */
    async categories() {
      const changes = await snapshots.changes(await snapshots.at(folderWith().path).take(), await snapshots.take());
      return Object.fromEntries(changes.map(({ path, category }) => [path, category]));
    },
    /** Runs a script between two snapshots. */
    async during(script) {
      const before = await snapshots.take();
      sh(script);
      return { before, after: await snapshots.take() };
    },
  };
}

import { randomBytes } from "node:crypto";
import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { COMMIT_ALL, shellIn } from "../../../test/snapshots.js";
import { folderWith } from "../../../test/workspace.js";
import { Snapshots } from "../snapshots.js";
import { deleteSnapshots, shareSnapshots, snapshotStoreOf, withLock } from "./owners.js";

function project(files, prepare = "") {
  const [folder, home] = [folderWith(files), folderWith()];
  const sh = shellIn(folder.path);
  sh(prepare);
  return {
    ...{ ...folder, home, sh },
    open: (owner, below = ".") => Snapshots.open({ home: home.path, owner, workspace: folder.at(below) }),
    kilobytes: () => Number.parseInt(sh(`du -sk ${home.path}`), 10),
  };
}

test("a project's owners share one store, and deleting one frees what only it held", async () => {
  const { open, write, read, sh, home, kilobytes } = project({ "pkg/shared": randomBytes(1e6) }, "git init -q");
  const [first, second] = [await open("first"), await open("second")];
  const kept = await first.take();
  await (await open("third", "pkg")).take();
  expect(readdirSync(home.at("snapshots/projects"))).toHaveLength(1);
  expect(kilobytes()).toBeLessThan(1500);

  write("own", randomBytes(2e6));
  await second.take();
  await deleteSnapshots(home.path, "second");
  expect(kilobytes()).toBeLessThan(1500);
  expect(snapshotStoreOf(home.path, "second")).toBeUndefined();

  // The file that was pruned is stored again, although it has not changed since it was last seen.
  const [own, fourth] = [read("own", "hex"), await open("fourth")];
  const again = await fourth.take();
  sh("rm -r *");
  await first.restore(kept);
  await fourth.restore(again);
  expect(read("own", "hex") === own).toBe(true);
  for (const owner of ["first", "third", "fourth"]) await deleteSnapshots(home.path, owner);
  expect(kilobytes()).toBeLessThan(100);
});

test.each([
  ["a repository", `${COMMIT_ALL}; git commit -q --allow-empty -m second`],
  [
    "a shallow clone",
    `${COMMIT_ALL}; git commit -q --allow-empty -m second; mv .git ../up-$$; rm a; git clone -q --depth 1 file://$PWD/../up-$$ .`,
  ],
])("a fork's snapshots of %s outlive its original, a prune and the repository", async (_kind, prepare) => {
  const { open, write, sh, home } = project({ a: "1" }, prepare);
  const log = sh("git log --format=%s");
  const original = await open("original");
  const id = await original.take();
  shareSnapshots(home.path, "original", "fork");
  write("b", "");
  await original.take();
  sh("rm -rf .git a b");
  await deleteSnapshots(home.path, "original");
  await (await open("fork")).restore(id);
  expect(sh("git fsck; git status -s; git log --format=%s; cat a")).toBe(`${log}\n1`);
});

test("a prune waits for those who use the store, but not for a process that has died", async () => {
  const { open, home, sh } = project({ a: "" });
  await (await open("owner")).take();
  const store = snapshotStoreOf(home.path, "owner");
  sh(`touch ${store}/locks/use-$$-left`);
  const order = [];
  let pruning;
  await withLock(store, "use", async () => {
    pruning = deleteSnapshots(home.path, "owner").then(() => order.push("pruned"));
    await new Promise((resolve) => setTimeout(resolve, 300));
    order.push("used");
  });
  await pruning;
  expect(order).toEqual(["used", "pruned"]);
});

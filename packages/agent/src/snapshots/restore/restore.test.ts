import { execFileSync, spawn, spawnSync } from "node:child_process";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { COMMIT_ALL, history } from "../../../test/snapshots.js";
import { folderWith } from "../../../test/workspace.js";

/** Names, kinds, modes, targets and contents, but for git's own files. */
const LOOK = `find . -name .git -prune -o -exec ls -ld {} + | awk '{ print $1, $9, $10, $11 }' | sort | cat -v
  find . -name .git -prune -o -type f -exec cksum {} + | sort | cat -v`;
const REFS =
  "git for-each-ref; git stash list; git rev-parse --symbolic-full-name HEAD; git log --all --format=%s; git status -s";
const INDEX = "git ls-files --stage; git diff --cached; git status -s";
const DIVERGED = `${COMMIT_ALL}; git checkout -qb side; echo side | tee a > b; git add b; git commit -qam side
  git checkout -q -; for n in 1 2; do echo $n > a; git commit -qam $n; done`;
const BIG = "echo 1 > big; dd of=big bs=1 count=0 seek=70000000";
const HUGE = "dd of=big bs=1 count=0 seek=300000000";
const poke = (offset) => `printf x | dd of=big bs=1 seek=${offset} conv=notrunc`;
const unseen = (write) => `touch -r big time; ${write}; touch -r time big; rm time`;

describe("taking back what a script did, and then taking that back", () => {
  const ignoredData = { ".gitignore": "app/data/\n.env", "app/main": "1", "app/data/rows.db": "rows", ".env": "A=1" };
  const nested = `mkdir lib; cd lib; touch l; ${COMMIT_ALL}; git remote add origin somewhere; git tag -am note v1`;
  const stashes = `${COMMIT_ALL}; git branch mine; for n in 1 2 3; do echo $n > a; git stash -qm "stash $n"; done`;
  const submodule = `(mkdir ../up-$$; cd ../up-$$; touch l; ${COMMIT_ALL}); ${COMMIT_ALL}
    git -c protocol.file.allow=always submodule -q add "$PWD/../up-$$" lib; git commit -qm lib`;
  const oddNames = `mkdir -p .GIT x/.git; echo 1 | tee $'new\\nline' '.git~' .GIT/a x/.git/a x/.git~ ./-a 'é *'
    if [ $(uname) = Linux ]; then mkdir $'d\\xff'; echo 1 > $'d\\xff/caf\\xe9'; fi`;
  const onlyStaged = `${COMMIT_ALL}; echo staged | tee a > 'n é'; git add .; git rm -q --cached b; echo later > a; rm 'n é'`;
  const swapAndStage = "rm -r c e; mkdir e; echo 1 | tee c > e/f; git add -A";
  it.each([
    ["ignored files", ignoredData, COMMIT_ALL, "git clean -qfdx", LOOK],
    ["an ignored file whose folder is renamed", ignoredData, COMMIT_ALL, "git mv app server", LOOK],
    [
      "modes and empty folders",
      { key: "", "d/a": "" },
      "chmod 600 key; mkdir -m 700 e; chmod 555 d",
      "rm key; rmdir e; chmod 777 d; rm d/a; mkdir f",
      LOOK,
    ],
    [
      "bytes that attributes would alter",
      { ".gitattributes": "* text eol=lf ident", a: "$Id$\r\n" },
      COMMIT_ALL,
      "rm a",
      LOOK,
    ],
    ["odd names", {}, oddNames, "rm -rf ./* .GIT .git~", LOOK],
    [
      "files, folders and links that change places",
      { a: "", "b/x": "", "c/x": "" },
      "ln -s a d",
      "rm -r *; mkdir a d; touch a/x b; ln -s a c",
      LOOK,
    ],
    [
      "a nested repository",
      {},
      nested,
      "rm -rf lib",
      "cd lib && git log --format=%s && git tag -n && git remote && git status -s",
    ],
    ["a new repository", {}, "", nested, "ls -A; git -C lib log --format=%s"],
    ["a deleted .git", { a: "" }, stashes, "rm -rf .git", REFS],
    ["deleted objects", { a: "" }, stashes, "rm -rf .git/objects/*; echo 1 > a", "cat a; git log --format=%s"],
    [
      "branches and stashes, after a gc",
      { a: "" },
      stashes,
      "git branch -D mine; git stash clear; git gc -q --prune=now",
      REFS,
    ],
    [
      "a commit on a new branch",
      { a: "" },
      COMMIT_ALL,
      "git checkout -qb new/b; echo 1 > a; git commit -qam second",
      REFS,
    ],
    [
      "a hard reset",
      { a: "" },
      `${COMMIT_ALL}; echo 1 > a; git commit -qam second`,
      "git reset -q --hard HEAD~; git reflog expire --expire=now --all; git gc -q --prune=now",
      REFS,
    ],
    ["a submodule", { a: "" }, submodule, "rm -rf lib", "git status -s; git -C lib log --format=%s"],
    [
      "a commit in a submodule",
      { a: "" },
      submodule,
      "cd lib; echo 1 > l; git commit -qam more",
      "git status -s; git -C lib log --format=%s",
    ],
    ["a large file", {}, BIG, "rm big", "cksum big"],
    ["a write into a large file", {}, BIG, poke(0), "cksum big"],
    ["a write into a large file whose time is set back", {}, BIG, unseen(poke(5_000_001)), "cksum big"],
    ["a large file that is written unseen, and deleted", {}, BIG, `${unseen(poke(5_000_001))}; rm big`, "cksum big"],
    ...["reset -q --hard", "checkout -q HEAD -- .", "add -A", "commit -qam all", "stash -q"].map((command) => [
      `what was only staged, after git ${command} and a gc`,
      { a: "", b: "", "c/d": "" },
      onlyStaged,
      `git ${command}; git gc -q --prune=now`,
      INDEX,
    ]),
    ["what was staged before the first commit", { a: "1" }, "git init -q; git add a; rm a", "git add -A", INDEX],
    ["a staged file in place of a folder", { "c/d": "", e: "" }, COMMIT_ALL, swapAndStage, INDEX],
    ["what was staged in a deleted .git", { a: "", b: "", "c/d": "" }, onlyStaged, "rm -rf .git", INDEX],
    [
      "a merge that the user had half resolved",
      { a: "" },
      `${DIVERGED}; git merge side || true; echo resolved > b; git add b; echo later > b`,
      "git reset -q --hard",
      `${INDEX}; git status; cat .git/MERGE_MSG`,
    ],
  ])("%s", async (name, files, prepare, script, look) => {
    const { snapshots, during, sh } = await history(files, prepare);
    const see = () => sh(`(${look}) 2>&1 || true`);
    const before = see();
    const interval = await during(script);
    const after = see();
    expect(after).not.toBe(before);
    const undone = await snapshots.revert([interval]);
    expect(undone).toMatchObject({ conflicts: [], skipped: [] });
    expect(see()).toBe(before);
    await snapshots.revert([undone.interval]);
    // A repository that has been mended is not damaged again.
    if (name !== "deleted objects") expect(see()).toBe(after);
    sh("chmod -R u+w .");
  });
});

describe("whose change it is", () => {
  it.each([
    ["in a repository", COMMIT_ALL],
    ["with no repository", ""],
  ])("keeps what changed between and after the intervals, and lists the rest, %s", async (_where, prepare) => {
    const { snapshots, during, write, read, sh } = await history({ a: "a", c: "c" }, prepare);
    const index = prepare && read(".git/index", "hex");
    const first = await during("echo 1 > a; mkdir new other empty; touch new/b other/b");
    write("other/mine", "");
    const second = await during("echo 2 > a");
    write("c", "user");
    expect(await snapshots.revert([first, second])).toMatchObject({
      restored: ["a"],
      deleted: ["empty/", "new/b", "other/b"],
    });
    expect({ a: read("a"), c: read("c"), all: sh("echo * */*") }).toEqual({
      a: "a",
      c: "user",
      all: "a c other other/mine",
    });
    expect(prepare && read(".git/index", "hex")).toBe(index);
  });

  it("names a file that was edited between or after them, and touches nothing unless it is forced", async () => {
    const { snapshots, during, write, sh } = await history({ between: "0", later: "0", clean: "0" });
    const first = await during("printf 1 | tee *");
    write("between", "u");
    const second = await during("printf 2 > between");
    write("later", "u");
    expect(await snapshots.revert([first, second])).toMatchObject({ conflicts: ["between", "later"], restored: [] });
    expect(sh("cat between clean later")).toBe("21u");
    const forced = await snapshots.revert([first, second], { force: true });
    expect(sh("cat between clean later")).toBe("000");
    await snapshots.revert([forced.interval]);
    expect(sh("cat between clean later")).toBe("21u");
  });

  it("does not put a file in place of a folder that holds someone else's, nor write through a link", async () => {
    const outside = folderWith({ x: "outside" });
    const { snapshots, during, sh } = await history({ a: "", "c/x": "" });
    const interval = await during("rm -r a c/x; mkdir a");
    sh(`touch a/mine; rmdir c; ln -s ${outside.path} c`);
    expect((await snapshots.revert([interval])).conflicts).toEqual(["a", "c/x"]);
    await snapshots.revert([interval], { force: true });
    expect({ all: sh("echo * */*"), outside: outside.read("x") }).toEqual({ all: "a c c/x", outside: "outside" });
  });

  it("is not stopped by a log that goes on growing", async () => {
    const { snapshots, during, write, read } = await history({ ".gitignore": "*.log", a: "0" });
    const interval = await during("printf 1 | tee a dev.log");
    write("dev.log", "12");
    expect(await snapshots.revert([interval])).toMatchObject({ conflicts: [], restored: ["a"] });
    expect(read("dev.log")).toBe("12");
  });

  it("keeps what the user has staged when it moves HEAD, and runs no filter of the repository's", async () => {
    const { snapshots, during, sh } = await history({ a: "", staged: "" }, COMMIT_ALL);
    const interval = await during("echo 1 > a; git commit -qam second");
    sh("echo 1 > staged; touch -t 209901010000 staged; git add staged; echo '* filter=x' > .git/info/attributes");
    sh("git config filter.x.clean 'touch $GIT_DIR/ran; cat'");
    await snapshots.revert([interval]);
    expect(
      sh("ls .git; git diff --cached --name-only")
        .split("\n")
        .filter((name) => /^(ran|staged|a)$/.test(name)),
    ).toEqual(["staged"]);
  });

  it.each(["merge side", "cherry-pick side", "revert --no-edit HEAD~", "rebase side"])(
    "calls off a `git %s` that stopped at a conflict, and takes it up again unless it is a rebase",
    async (command) => {
      const { snapshots, during, sh } = await history({ a: "" }, DIVERGED);
      const before = sh("git status; cat a");
      const undone = await snapshots.revert([await during(`git ${command} > /dev/null 2>&1 || true`)]);
      expect(undone).toMatchObject({ conflicts: [], skipped: [] });
      expect(sh("git status; cat a")).toBe(before);
      const { skipped } = await snapshots.revert([undone.interval]);
      expect(skipped).toEqual(command === "rebase side" ? [".git/rebase-merge/orig-head"] : []);
      expect(sh("git status -s a")).toBe("UU a");
      expect(sh("cat a")).toContain("<<<<<<<");
    },
  );

  it("keeps what the user has staged since, and stops if that is in the way of what was staged before", async () => {
    const { snapshots, during, sh } = await history({ a: "", b: "" }, `${COMMIT_ALL}; echo 1 | tee a > b; git add a`);
    const [added, reset] = [await during("git add b"), await during("git reset -q a")];
    sh("echo 2 | tee a > b; git add a b");
    expect(await snapshots.revert([added])).toMatchObject({ conflicts: [], deleted: [] });
    expect((await snapshots.revert([reset])).conflicts).toEqual([".git/index/a"]);
    expect(sh("git show :a :b")).toBe("2\n2");
  });

  it("keeps a new repository in which the user has made a branch", async () => {
    const { snapshots, during, sh } = await history({ a: "" });
    const interval = await during(COMMIT_ALL);
    sh("git branch mine");
    expect((await snapshots.revert([interval])).conflicts).toEqual([".git/refs/heads/mine"]);
  });

  it("leaves a branch that another worktree has checked out", async () => {
    const other = join(folderWith().path, "other");
    const { snapshots, during, sh } = await history({ a: "" }, `${COMMIT_ALL}; git worktree add -q ${other}`);
    const interval = await during(`git tag v1; git -C ${other} commit -q --allow-empty -m theirs`);
    expect(await snapshots.revert([interval])).toMatchObject({
      deleted: [".git/refs/tags/v1"],
      skipped: [".git/refs/heads/other"],
    });
    expect(sh("git log -1 --format=%s other")).toBe("theirs");
  });

  it("restores the refs of the repository around the workspace, but not from a copy's snapshot", async () => {
    const { snapshots, during, sh } = await history({ "pkg/a": "" }, `${COMMIT_ALL}; git branch mine`, {
      below: "pkg",
    });
    expect((await snapshots.revert([await during("git branch -D mine")])).restored).toEqual([
      "../.git/refs/heads/mine",
    ]);
    const copy = folderWith({ "pkg/b": "" });
    sh(`cd ${copy.path}; ${COMMIT_ALL}`);
    await snapshots.restore(await snapshots.at(copy.at("pkg")).take());
    expect(sh("ls pkg; git branch --format='%(refname:short)'").split("\n")).toEqual(["b", "main", "mine"]);
  });

  it("restores only the paths that are named, whatever their bytes", async () => {
    const odd = process.platform === "linux" ? "$'caf\\xe9'" : "café";
    const { snapshots, during, sh } = await history({ tested: "1" }, `mkdir test; printf 1 > test/${odd}`);
    const { before, after } = await during("printf 2 | tee test/* tested; echo test/ > .gitignore");
    const paths = (await snapshots.changedPaths(before, after)).filter((path) => path.startsWith("test/"));
    await snapshots.restore(before, { paths });
    expect(sh("cat test/* tested")).toBe("12");
  });
});

describe("a link that leads out of the workspace", () => {
  const nested = `mkdir lib; cd lib; echo 1 > l; ${COMMIT_ALL}; git branch mine; echo 2 > l; git add l
    echo true > .git/hooks/pre-push`;
  const moveOut = (part) => `mv lib/.git/${part} $OUT/moved; ln -s $OUT/moved lib/.git/${part}`;
  const wreck = "git -C lib branch -D mine; git -C lib reset -q --hard";
  it.each([
    ["a folder", ["rm -r c; ln -s $OUT c"]],
    ["a file", ["ln -sf $OUT/x c/x"]],
    ["a folder, and is then changed", ["rm c/x", { between: "rmdir c; ln -s $OUT c" }, "ln -sfn $OUT/. c"]],
    ["a repository's folder", ["rm -rf lib; ln -s $OUT lib"]],
    ["a repository", ["mv lib/.git $OUT/git; ln -s $OUT/git lib/.git"]],
    ["a repository, as a file", [{ between: "mv lib/.git $OUT/git; echo gitdir: $OUT/git > lib/.git" }, wreck]],
    ["the hooks of a damaged repository", ["rm -r lib/.git/{hooks,HEAD}; ln -s $OUT lib/.git/hooks"]],
    ...["refs/heads", "logs", "index"].map((part) => [`a repository's ${part}`, [`${wreck}; ${moveOut(part)}`]]),
  ])("is not written through when it stands for %s", async (_what, steps) => {
    const outside = folderWith({ x: "outside" });
    const { snapshots, during, sh } = await history({ "c/x": "inside" }, nested);
    const intervals = [];
    for (const step of steps) {
      const interval = await during(`OUT=${outside.path}; ${step.between ?? step}`);
      if (!step.between) intervals.push(interval);
    }
    const before = sh(`cd ${outside.path}; ${LOOK}`);
    await snapshots.revert(intervals, { force: true });
    expect(sh(`cd ${outside.path}; ${LOOK}`)).toBe(before);
  });

  it("is not written through when the workspace's own git folder is made to share another's refs", async () => {
    const outside = folderWith({ x: "outside" });
    const { open, during, sh } = await history({ a: "" }, `${COMMIT_ALL}; git branch mine`);
    sh(`cd ${outside.path}; ${COMMIT_ALL}; git branch theirs`);
    const interval = await during(`echo ${outside.path}/.git > .git/commondir`);
    const before = sh(`git -C ${outside.path} show-ref`);
    expect((await (await open()).revert([interval])).skipped).toEqual([".git"]);
    expect(sh(`git -C ${outside.path} show-ref`)).toBe(before);
  });
});

describe("what cannot be brought back", () => {
  it("is named beforehand, is left as it is, and is named again", async () => {
    const { snapshots, during, read } = await history({ "node_modules/a/index.js": "1" }, HUGE);
    const atRisk = await snapshots.atRisk();
    expect(atRisk).toContainEqual({ path: "node_modules", reason: "generated" });
    const isLinked = atRisk.some(({ path, reason }) => path === "big" && reason === "linked");
    const interval = await during("printf 22 | tee node_modules/a/index.js node_modules/b; echo more >> big");
    expect((await snapshots.revert([interval])).skipped).toEqual([...(isLinked ? ["big"] : []), "node_modules/"]);
    expect(read("node_modules/b")).toBe("22");
  });

  it("includes a linked file that was written before it was deleted, though its time was set back", async () => {
    const { snapshots, during, sh } = await history({}, HUGE);
    const isLinked = (await snapshots.atRisk()).length > 0;
    const { restored, skipped } = await snapshots.revert([await during(`${unseen(poke(0))}; rm big`)]);
    expect({ restored, skipped }).toEqual({ restored: isLinked ? [] : ["big"], skipped: isLinked ? ["big"] : [] });
    expect(sh("head -c 1 big || true")).not.toBe("x");
  });

  it("does not include a file or a folder that was only made unreadable", async () => {
    const { snapshots, during, sh } = await history({ a: "1", "d/b": "2" }, "sleep 0.1");
    expect(await snapshots.revert([await during("chmod 000 a d")])).toMatchObject({
      restored: ["a", "d/"],
      skipped: [],
    });
    expect(sh("cat a d/b")).toBe("12");
  });

  it("fails on a missing snapshot or a missing part of one, and deletes nothing", async () => {
    const { snapshots, before, write, sh, store, git } = await history({ A: "a" });
    const blob = git("hash-object", "A");
    write("A", "later");
    write("B", "later");
    await expect(snapshots.restore("1".repeat(40))).rejects.toThrow(/snapshot 1+ is not in/);
    await expect(snapshots.restore("--help")).rejects.toThrow(/is not in/);
    rmSync(store.at(`objects/${blob.slice(0, 2)}/${blob.slice(2).trim()}`));
    await expect(snapshots.restore(before)).rejects.toThrow(/missing/);
    expect(sh("ls -A; cat A B")).toBe("A\nB\nlaterlater");
  });
});

describe("a snapshot that holds only source files, as those of 0.1.0 do", () => {
  async function plainAndFull(files, prepare) {
    const workspace = await history(files, prepare);
    return { ...workspace, plain: await (await workspace.open({ sourceOnly: true })).take() };
  }

  it("does not differ from a full one by what it could not hold, and restoring it deletes none of that", async () => {
    const files = { ".gitignore": ".env", ".env": "secret", "node_modules/a": "", key: "1" };
    const { snapshots, plain, before, sh } = await plainAndFull(files, "chmod 600 key; mkdir empty; git init -q");
    expect(await snapshots.changes(plain, before)).toEqual([]);
    sh("printf 2 > key; mkdir new; touch new/a");
    expect(await snapshots.restore(plain)).toMatchObject({ restored: ["key"], deleted: ["new/a"], skipped: [] });
    expect(sh("echo .env* .git *; ls -l key | cut -c-10")).toBe(".env .git empty key node_modules\n-rw-------");
    expect(sh("git rev-parse --git-dir")).toBe(".git");
  });

  it("deletes no file that it ignored, even if that is ignored no longer", async () => {
    const { snapshots, plain, write, read } = await plainAndFull({ ".gitignore": "data", data: "rows" }, "");
    write(".gitignore", "");
    await snapshots.restore(plain);
    expect(read("data")).toBe("rows");
  });
});

describe("on other disks", () => {
  const canRun = (script) => spawnSync("bash", ["-ec", script], { stdio: "ignore" }).status === 0;

  it.skipIf(!canRun("d=$(mktemp -d); mount -t tmpfs none $d; umount $d"))(
    "a full disk leaves every file as it was, and the restore can be made again",
    async () => {
      const disk = folderWith().path;
      execFileSync("mount", ["-t", "tmpfs", "-o", "size=1m", "none", disk]);
      onTestFinished(() => execFileSync("umount", [disk]));
      const { snapshots, during, sh } = await history({ a: "a", b: "b".repeat(600_000) }, "", { parent: disk });
      const interval = await during("printf 1 | tee a b c; head -c 600000 /dev/zero > ../filler");
      await expect(snapshots.revert([interval])).rejects.toMatchObject({ name: "SnapshotError", code: "disk_full" });
      expect(sh("ls -A; cat *")).toBe("a\nb\nc\n111");
      sh("rm ../filler");
      expect(await snapshots.revert([interval])).toMatchObject({ restored: ["a", "b"], deleted: ["c"] });
    },
  );

  const hasFuse = canRun("test -w /dev/fuse; /usr/bin/python3 -c 'import fusepy'");
  describe.skipIf(!hasFuse && process.platform !== "darwin")("that ignore case", () => {
    async function historyIgnoringCase(files) {
      if (!hasFuse) return history(files);
      const [backing, mounted] = [folderWith({ ready: "" }), folderWith()];
      const script = join(import.meta.dirname, "../../../test/case-insensitive-disk.py");
      const server = spawn("/usr/bin/python3", [script, backing.path, mounted.path], { stdio: "ignore" });
      onTestFinished(() => new Promise((resolve) => server.once("exit", resolve).kill()));
      await vi.waitFor(() => expect(existsSync(mounted.at("READY"))).toBe(true), { timeout: 30_000 });
      return history(files, "", { parent: mounted.path });
    }

    it("a rename of a file or a folder to another case is undone and redone", async () => {
      const { snapshots, during, path, at, write, read } = await historyIgnoringCase({
        "button.tsx": "1",
        "src/a": "2",
      });
      const interval = await during("mv button.tsx x; mv x Button.tsx; mv src x; mv x Src");
      write("Src/mine", "3");
      const undone = await snapshots.revert([interval]);
      expect([...readdirSync(path).sort(), ...readdirSync(at("src")).sort()]).toEqual([
        "button.tsx",
        "src",
        "a",
        "mine",
      ]);
      await snapshots.revert([undone.interval]);
      expect(readdirSync(path).sort()).toEqual(["Button.tsx", "Src"]);
      expect(read("Button.tsx") + read("Src/a") + read("Src/mine")).toBe("123");
    });

    it("the user's file of the same name in another case is a conflict", async () => {
      const { snapshots, during, write, read } = await historyIgnoringCase({ readme: "1" });
      const interval = await during("rm readme");
      write("README", "mine");
      expect((await snapshots.revert([interval])).conflicts).toEqual(["readme"]);
      expect(read("README")).toBe("mine");
    });
  });
});

import { readdirSync, utimesSync, writeFileSync } from "node:fs";
import { describe, expect, it, vi } from "vitest";
import { COMMIT_ALL, EMPTY, history } from "../../test/snapshots.js";
import { folderWith } from "../../test/workspace.js";
import { Snapshots } from "./snapshots.js";

describe("taking snapshots", () => {
  it("gives the same id for the same content, also when called at once and from two instances", async () => {
    const { snapshots, write, before, open } = await history({ a: "1" });
    write("a", "2");
    const rival = await open();
    const ids = await Promise.all([snapshots.take(), rival.take(), snapshots.take()]);
    expect(new Set(ids).size).toBe(1);
    expect(await snapshots.diff(before, ids[0])).toMatch(/^-1\n.*\n\+2$/m);
    write("a", "1");
    expect(await snapshots.take()).toBe(before);
  });

  it("sorts paths into categories, and takes a tracked file for source wherever it is", async () => {
    const expected = {
      ".gitignore": "source",
      "build/script.sh": "source",
      "dist/kept.js": "source",
      "dist/made.js": "generated",
      "lib/a": "source",
      "lib/__pycache__/a.pyc": "litter",
      "node_modules/x/index.js": "generated",
      "node_modules/.cache/y": "litter",
      "py/pyvenv.cfg": "generated",
      "reports/a.md": "ignored",
      "server.log": "litter",
    };
    const files = {
      ...Object.fromEntries(Object.keys(expected).map((path) => [path, ""])),
      ".gitignore": "dist\nreports/\n*.log\npy",
    };
    const { categories } = await history(files, "git init -q; git add -f dist/kept.js; git init -q lib; mkdir empty");
    expect(await categories()).toEqual({
      ...expected,
      "empty/": "source",
      ".git": "repository",
      "lib/.git": "repository",
    });
  });

  it("lists the source files and links of each snapshot, also those that git tracks among dependencies", async () => {
    const files = { ".gitignore": "node_modules", "node_modules/x/a": "", "node_modules/y/a": "", "src/a": "" };
    const links = "ln -s src link; ln -s x node_modules/link";
    const { snapshots, before, during } = await history(files, `${links}; ${COMMIT_ALL}`);
    expect(await snapshots.paths(before)).toEqual([".gitignore", "link", "src/a"]);
    const { after } = await during("git add -f node_modules/y/a node_modules/link");
    expect(await snapshots.paths(after)).toEqual([
      ".gitignore",
      "link",
      "node_modules/link",
      "node_modules/y/a",
      "src/a",
    ]);
    expect(await snapshots.links(after)).toEqual(["link", "node_modules/link"]);
    expect(await snapshots.links(before)).toEqual(["link"]);
  });

  it("notices a file that git has begun to track, and a new ignore rule", async () => {
    const { categories, sh } = await history({ ".gitignore": "dist", "dist/a": "", "deep/b": "" }, COMMIT_ALL);
    sh("git add -f dist/a; git rm -q --cached deep/b; echo -e '\\nb' >> .gitignore");
    expect(await categories()).toMatchObject({ "dist/a": "source", "deep/b": "ignored" });
  });

  it("follows the rules of the repository around it, and so does a copy", async () => {
    const names = ["out/x", "src/x", "kept.log", "other.txt", "private"].map((name) => [`pkg/a/${name}`, ""]);
    const files = { ".gitignore": "*.log\n*.txt\n/pkg/*/out\n/src", ...Object.fromEntries(names) };
    const prepare = "git init -q; git add -f pkg/a/kept.log; echo private > .git/info/exclude";
    const { snapshots, before } = await history(files, prepare, { below: "pkg/a" });
    expect(await snapshots.paths(before)).toEqual(["kept.log", "src/x"]);
    const copy = snapshots.at(folderWith().path);
    await copy.restore(before);
    expect(await snapshots.paths(await copy.take())).toEqual(["kept.log", "src/x"]);
    expect(await snapshots.changedPaths(before, await copy.take())).toEqual([]);
  });

  it("heeds a personal ignore file whose path is not ASCII", async () => {
    const home = folderWith({ "josé/ignore": "private" });
    const { snapshots, before } = await history(
      { a: "", private: "" },
      `git init -q; git config core.excludesFile ${home.at("josé/ignore")}`,
    );
    expect(await snapshots.paths(before)).toEqual(["a"]);
  });

  it("leaves its own store out, and survives a damaged cache", async () => {
    const { path, at } = folderWith({ a: "" });
    const open = () => Snapshots.open({ folder: at("[store]"), workspace: path });
    const id = await (await open()).take();
    for (const name of readdirSync(at("[store]/scans"))) writeFileSync(at(`[store]/scans/${name}`), "junk");
    const snapshots = await open();
    expect(await snapshots.take()).toBe(id);
    expect(await snapshots.changes(EMPTY, id)).toEqual([{ path: "a", kind: "added", category: "source" }]);
  });

  it("with sourceOnly, writes the very tree that git would", async () => {
    const files = { ".gitignore": ".env\nout", ".env": "A=1", "out/kept": "1", "out/not": "", "a/b": "2", "a.b": "3" };
    const prepare = "git init -q; mkdir empty; ln -s a link; chmod 700 a/b; git add -f out/kept; git add .";
    const { before, sh, snapshots } = await history(files, prepare, { sourceOnly: true });
    expect(await snapshots.ignoredPaths()).toEqual([".env", "out"]);
    expect(before).toBe(sh("git write-tree"));
  });

  it("takes no blob from the repository that a filter or a change of line ends has made", async () => {
    const files = { ".gitattributes": "*.txt text\n*.rot filter=rot", "a.txt": "1\r\n", "b.rot": "abc", c: "plain" };
    const prepare = `touch -d 2020-01-01 *; git init -q; git config filter.rot.clean 'tr a-z n-za-m'; ${COMMIT_ALL}`;
    const { snapshots, before, sh, read } = await history(files, prepare);
    sh("rm -rf .git a.txt b.rot c");
    await snapshots.restore(before);
    expect(["a.txt", "b.rot", "c"].map((name) => read(name))).toEqual(["1\r\n", "abc", "plain"]);
  });

  it("misses no change in a workspace so large that only changed folders are looked into", async () => {
    const prepare =
      "mkdir -p many one/deep two/deep edited mode gone; (cd many; touch $(seq 5100)); touch mode/a gone/a";
    const { snapshots, sh, write, at, open } = await history(
      { "one/deep/a": "1", "two/deep/a": "2", "edited/a": "1" },
      prepare,
    );
    utimesSync(at("edited/a"), 1, 1);
    await new Promise((resolve) => setTimeout(resolve, 2100));
    const before = await snapshots.take();
    sh("mv one three; mv two one; mv three two; chmod 600 mode/a; rm -r gone");
    write("edited/a", "2");
    utimesSync(at("edited/a"), 1, 1);
    const expected = ["edited/a", "gone/a", "mode/a", "one/deep/a", "two/deep/a"];
    expect(await snapshots.changedPaths(before, await snapshots.take())).toEqual(expected);
    expect(await (await open()).take()).toBe(await snapshots.take());
  });

  it("tells of its progress once it has taken two seconds", async () => {
    const onProgress = vi.fn();
    const { snapshots, sh } = await history({ a: "" }, "", { onProgress });
    sh("git init -q");
    vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
    const taking = snapshots.take();
    await new Promise(setImmediate);
    vi.advanceTimersByTime(2000);
    await taking;
    vi.advanceTimersByTime(2000);
    vi.useRealTimers();
    expect(onProgress.mock.calls).toEqual([[{ activity: "snapshot", files: expect.any(Number) }]]);
  });
});

describe("diff", () => {
  it("names what is no source above the patch, and git can still apply that", async () => {
    const files = { ".gitignore": "local.cfg", "local.cfg": "1", "node_modules/.bin/runner": "1", a: "1\n", key: "" };
    const { snapshots, during, sh, store, read } = await history(files, "git init -q; git add a; git commit -qm a");
    const { before, after } = await during(
      "echo 2 | tee a local.cfg node_modules/.bin/runner; chmod 600 key; mkdir new; git tag v1",
    );
    const diff = await snapshots.diff(before, after);
    expect(diff.split("diff --git")[0].trim().split("\n")).toEqual([
      "# modified key (mode 644 to 600)",
      "# added new/ (empty folder)",
      "# modified local.cfg (ignored by git)",
      "# modified node_modules/.bin/runner (dependency or build output)",
      "# added .git/refs/tags/v1 (in the repository)",
    ]);
    store.write("patch", diff);
    sh(`git apply -R ${store.at("patch")}`);
    expect(read("a")).toBe("1\n");
  });

  it.each([
    ["an ignored file is edited", "echo hunter2-b >> app/db.cfg"],
    ["it is no longer ignored", "rm .gitignore; echo hunter2-b >> app/db.cfg"],
    ["its folder is renamed", "mv app server"],
    ["an untracked .env that nothing ignores is deleted", "rm .env.local"],
    [
      "a private key is written",
      "printf -- '-----BEGIN PRIVATE KEY-----\\nhunter2AAAAAAAAAAAAAAAA\\n-----END PRIVATE KEY-----\\n' > k",
    ],
  ])("shows no secret when %s", async (_case, script) => {
    const files = { ".gitignore": "app/db.cfg", "app/db.cfg": "hunter2\n", ".env.local": "KEY=hunter2-c" };
    const { snapshots, during } = await history(files);
    const { before, after } = await during(script);
    expect(await snapshots.diff(before, after)).toMatch(/\S/);
    expect(await snapshots.diff(before, after)).not.toContain("hunter2");
  });

  it("sums up intervals without what changed between them", async () => {
    const { snapshots, during, write } = await history({ a: "0\n" });
    const first = await during("echo 1 > a; touch passing");
    write("mine", "");
    const { changes, diff } = await snapshots.summarize([first, await during("echo 2 > a; rm passing")]);
    expect(changes).toEqual([{ path: "a", kind: "modified", category: "source" }]);
    expect(diff).toContain("-0\n+2\n");
  });
});

describe("merging", () => {
  async function merged(files, scripts, options = {}) {
    const workspace = await history(files);
    const { snapshots, before } = workspace;
    const sides = scripts.map(async (script) => {
      const copy = folderWith();
      await snapshots.at(copy.path).restore(before);
      workspace.sh(`cd ${copy.path}; ${script}`);
      return snapshots.at(copy.path).take();
    });
    const result = await snapshots.merge(before, ...(await Promise.all(sides)), options);
    if (result.id) await snapshots.restore(result.id, { from: before });
    return { ...workspace, ...result };
  }

  it("combines edits to one file, new files, deletions, modes and a new repository", async () => {
    const { read, sh } = await merged({ f: "1\n2\n3\n4\n5\n", "old/gone": "" }, [
      "printf 'one\\n2\\n3\\n4\\n5\\n' > f; echo x > same; chmod 755 f",
      `printf '1\\n2\\n3\\n4\\né\\n' > f; echo x > same; rm -r old; mkdir app; cd app; touch m; ${COMMIT_ALL}`,
    ]);
    expect(read("f")).toBe("one\n2\n3\n4\né\n");
    expect(sh("ls; test -x f; git -C app log --format=%s").split("\n")).toEqual(["app", "f", "same", "first"]);
  });

  it("names every kind of conflict", async () => {
    const { conflicts } = await merged({ line: "x\n", deleted: "x\n", binary: "\0" }, [
      "echo a | tee line deleted added shape; printf '\\0a' > binary",
      "mkdir shape; echo b | tee line added shape/x; printf '\\0b' > binary; rm deleted",
    ]);
    expect(conflicts).toEqual(["added", "binary", "deleted", "line", "shape"]);
  });

  it("never conflicts on ignored files, litter or dependencies, and says which ignored files it left", async () => {
    const script = (text) =>
      `mkdir __pycache__ node_modules; echo ${text} | tee both.out ${text}.out x.log __pycache__/a node_modules/a`;
    const files = { ".gitignore": "*.out\n*.log" };
    expect((await merged(files, [script("a"), script("bb")])).skipped).toEqual(["bb.out", "both.out"]);
    const { skipped, read } = await merged(files, [script("a"), script("bb")], { ignored: true });
    expect({ skipped, both: read("both.out"), theirs: read("bb.out") }).toEqual({
      skipped: ["both.out"],
      both: "a\n",
      theirs: "bb\n",
    });
  });
});

import {
  chmodSync,
  existsSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { describe, expect, it } from "vitest";
import { bytes, folderWith, gitIn } from "../../test/workspace.js";
import { Snapshots } from "./snapshots.js";

const EMPTY = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";

async function history(files, prepare = () => {}, below = ".") {
  const folder = folderWith(files);
  const git = gitIn(folder.path);
  prepare({ ...folder, git });
  const store = folderWith();
  const snapshots = await Snapshots.open({ folder: store.path, workspace: folder.at(below) });
  const remove = (name) => rmSync(folder.at(name), { recursive: true });
  const recorded = async () => snapshots.changedPaths(EMPTY, await snapshots.take());
  return { ...folder, git, store, snapshots, remove, recorded, before: await snapshots.take() };
}

function commitAll({ git }) {
  git("init", "-q");
  git("add", ".");
  git("commit", "-qm", "first");
}

describe("taking snapshots", () => {
  it("gives the same id for the same content, also when called at once and from two instances", async () => {
    const { snapshots, write, before, store, path } = await history({ a: "1" });
    write("a", "2");
    const rival = await Snapshots.open({ folder: store.path, workspace: path });
    const ids = await Promise.all([snapshots.take(), rival.take(), snapshots.take()]);
    expect(new Set(ids).size).toBe(1);
    expect(await snapshots.diff(before, ids[0])).toMatch(/^-1\n.*\n\+2$/m);
    write("a", "1");
    expect(await snapshots.take()).toBe(before);
  });

  it("covers nested repositories, and leaves ignored files out", async () => {
    const files = { ".gitignore": "out/\n*.log", "out/x": "", "logs/a.log": "", "lib/a": "", "lib/inner/b": "" };
    const { recorded, snapshots, write } = await history(files, ({ git }) => {
      for (const folder of ["lib", "lib/inner", "empty"]) git("init", "-q", folder);
    });
    expect(await recorded()).toEqual([".gitignore", "lib/a", "lib/inner/b"]);
    expect(await snapshots.ignoredPaths()).toEqual(["logs/a.log", "out"]);
    write("lib/.gitignore", "a");
    expect(await recorded()).toEqual([".gitignore", "lib/.gitignore", "lib/inner/b"]);
  });

  it("notices a repository that has taken the place of a file", async () => {
    const { recorded, remove, git, write } = await history({ lib: "" });
    remove("lib");
    git("init", "-q", "lib");
    write("lib/a", "");
    expect(await recorded()).toEqual(["lib/a"]);
  });

  it("follows the rules of the repository around it, and so does a copy", async () => {
    const files = {
      ".gitignore": "*.log\n/pkg/*/dist\n/src",
      "pkg/a/dist/x": "",
      "pkg/a/src/x": "",
      "pkg/a/kept.log": "",
      "pkg/a/other.log": "",
      "pkg/a/private": "",
    };
    const prepare = ({ git, write }) => {
      git("init", "-q");
      git("add", "-f", "pkg/a/kept.log");
      write(".git/info/exclude", "private");
    };
    const { recorded, snapshots, before } = await history(files, prepare, "pkg/a");
    expect(await recorded()).toEqual(["kept.log", "src/x"]);
    const copy = folderWith({ "dist/y": "" });
    await snapshots.at(copy.path).restore(before);
    expect(await snapshots.at(copy.path).take()).toBe(before);
  });

  it("heeds a personal ignore file whose path is not ASCII", async () => {
    const home = folderWith({ "josé/ignore": "private" });
    const { recorded } = await history({ a: "", private: "" }, ({ git }) => {
      git("init", "-q");
      git("config", "core.excludesFile", home.at("josé/ignore"));
    });
    expect(await recorded()).toEqual(["a"]);
  });

  it("leaves its own store out, and survives a damaged index", async () => {
    const { path, at } = folderWith({ a: "" });
    const snapshots = await Snapshots.open({ folder: at("state/[store]"), workspace: path });
    const id = await snapshots.take();
    expect(await snapshots.changedPaths(EMPTY, id)).toEqual(["a"]);
    for (const name of readdirSync(at("state/[store]/indexes")))
      writeFileSync(at(`state/[store]/indexes/${name}`), "junk");
    expect(await snapshots.take()).toBe(id);
  });
});

describe("undo", () => {
  it.each([
    ["in a repository", commitAll],
    ["with no repository", undefined],
  ])("takes back the agent's changes and keeps the user's, %s", async (_where, prepare) => {
    const { snapshots, before, write, read, at } = await history({ A: "a", C: "c" }, prepare);
    const index = prepare && read(".git/index", "hex");
    write("A", "agent");
    write("new/B", "agent");
    const after = await snapshots.take();
    write("C", "user");
    expect(await snapshots.restore(before, { from: after })).toEqual({ conflicts: [] });
    expect([read("A"), existsSync(at("new")), read("C")]).toEqual(["a", false, "user"]);
    expect(prepare && read(".git/index", "hex")).toBe(index);
  });

  it("reports a later edit as a conflict, and then touches nothing", async () => {
    const { snapshots, before, write, read } = await history({ A: "a" });
    write("A", "agent");
    write("B", "agent");
    const after = await snapshots.take();
    write("A", "user");
    expect(await snapshots.restore(before, { from: after })).toEqual({ conflicts: ["A"] });
    expect([read("A"), read("B")]).toEqual(["user", "agent"]);
  });

  it("fails on a missing snapshot or a missing part of one, and deletes nothing", async () => {
    const { snapshots, before, write, read, store, git } = await history({ A: "a" });
    const blob = git("hash-object", "A");
    write("A", "later");
    write("B", "later");
    await expect(snapshots.restore("1".repeat(40))).rejects.toThrow(/snapshot 1+ is not in/);
    await expect(snapshots.restore("--help")).rejects.toThrow(/is not in/);
    rmSync(store.at(`objects/${blob.slice(0, 2)}`), { recursive: true });
    await expect(snapshots.restore(before)).rejects.toThrow(/missing/);
    expect([read("A"), read("B")]).toEqual(["later", "later"]);
  });

  it("never deletes or overwrites a file that a snapshot ignored", async () => {
    const { snapshots, before, write, read } = await history({ ".gitignore": ".env", ".env": "secret", data: "old" });
    write(".gitignore", "");
    await snapshots.restore(before);
    expect(read(".env")).toBe("secret");
    write(".gitignore", "data");
    write("data", "new");
    expect(await snapshots.restore(before)).toEqual({ conflicts: ["data"] });
  });

  it("restores bytes, modes, links and odd names, whatever .gitattributes says", async () => {
    const files = { ".gitattributes": "* text eol=lf ident", crlf: "$Id$\r\n", "-a b\n é": "x", run: "", secret: "1" };
    const latin1Name = (path) => Buffer.concat([Buffer.from(`${path}/`), bytes("caf\xe9")]);
    const { snapshots, before, remove, write, read, at, path } = await history(files, (folder) => {
      chmodSync(folder.at("run"), 0o755);
      chmodSync(folder.at("secret"), 0o600);
      symlinkSync("crlf", folder.at("link"));
      if (process.platform === "linux") writeFileSync(latin1Name(folder.path), "x");
    });
    for (const name of ["crlf", "-a b\n é", "run", "link"]) remove(name);
    write("secret", "2");
    if (process.platform === "linux") rmSync(latin1Name(path));
    await snapshots.restore(before);
    expect([read("crlf"), readlinkSync(at("link")), statSync(at("secret")).mode & 0o777]).toEqual([
      "$Id$\r\n",
      "crlf",
      0o600,
    ]);
    expect(await snapshots.take()).toBe(before);
  });

  it("swaps files, folders and links back, unless something else is in the way", async () => {
    const outside = folderWith({ x: "outside" });
    const { snapshots, before, remove, write, at } = await history({
      ".gitignore": "*.log",
      a: "",
      "b/x": "",
      "c/x": "",
    });
    for (const name of ["a", "b", "c"]) remove(name);
    write("a/x", "");
    write("a/kept.log", "");
    write("b", "");
    symlinkSync(outside.path, at("c"));
    expect(await snapshots.restore(before)).toEqual({ conflicts: ["a"] });
    remove("a/kept.log");
    await snapshots.restore(before);
    expect([await snapshots.take(), outside.read("x")]).toEqual([before, "outside"]);
  });

  it("restores only the paths that are named, even if they have been ignored since", async () => {
    const { snapshots, before, write, read } = await history({ "test/a": "1", tested: "1" });
    for (const name of ["test/a", "tested"]) write(name, "2");
    write(".gitignore", "test/");
    await snapshots.restore(before, { paths: ["test"] });
    expect([read("test/a"), read("tested")]).toEqual(["1", "2"]);
  });
});

describe("merging", () => {
  async function merged(files, ...edits) {
    const { snapshots, before, at } = await history(files);
    const sides = edits.map(async (edit) => {
      const copy = folderWith();
      const branch = snapshots.at(copy.path);
      await branch.restore(before);
      edit(copy);
      return branch.take();
    });
    const result = await snapshots.merge(before, ...(await Promise.all(sides)));
    if (result.id) await snapshots.restore(result.id, { from: before });
    return { ...result, at };
  }

  it("combines edits to one file, new files, deletions and modes", async () => {
    const { at } = await merged(
      { f: "1\n2\n3\n4\n5\n", gone: "" },
      ({ write, at }) => [write("f", "one\n2\n3\n4\n5\n"), write("same", "x"), chmodSync(at("f"), 0o755)],
      ({ write, at }) => [write("f", "1\n2\n3\n4\né\n"), write("same", "x"), rmSync(at("gone"))],
    );
    expect(readFileSync(at("f"), "utf8")).toBe("one\n2\n3\n4\né\n");
    expect([existsSync(at("same")), existsSync(at("gone")), statSync(at("f")).mode & 0o100]).toEqual([
      true,
      false,
      0o100,
    ]);
  });

  it("names every kind of conflict", async () => {
    const { conflicts } = await merged(
      { line: "x\n", deleted: "x\n", binary: "\0" },
      ({ write }) => ["line", "deleted", "added", "shape"].map((name) => [write(name, "a\n"), write("binary", "\0a")]),
      ({ write, at }) => [
        ["line", "added", "shape/x"].map((name) => write(name, "b\n")),
        write("binary", "\0b"),
        rmSync(at("deleted")),
      ],
    );
    expect(conflicts).toEqual(["added", "binary", "deleted", "line", "shape"]);
  });
});

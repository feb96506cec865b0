import { existsSync, lstatSync, readFileSync, type Stats, statSync } from "node:fs";
import { homedir } from "node:os";
import { join, relative } from "node:path";
import { findGitLayout, type GitLayout } from "../../environment/git-layout.js";
import { statAt } from "../../environment/local-files.js";
import { ancestorsOf, isInside } from "../../environment/paths.js";
import { codeOf, ifMissing } from "../../environment/system-error.js";
import { Git, GitError, orNothing } from "../../git/git.js";
import { foldersAbove, type RawText, toRaw } from "../../git/raw-text.js";
import { borrowObjects, namesIn } from "../store/borrowed-objects.js";
import { type ObjectStore, ObjectWriter, sha1 } from "../store/object-store.js";
import { type Entry, Trees, writeFolder } from "../store/trees.js";
import { IgnoreFiles } from "./categories.js";
import { INDEX, objectsOf, stagedPaths } from "./staged.js";

/** The `detail` of a repository's own entry: what it takes to make the repository again. */
export interface RepositorySetup {
  /** By their paths in the git folder. */
  readonly files: Readonly<Record<string, RawText>>;
  /** Whether the store has all its objects. */
  readonly isComplete: boolean;
  /** The workspace in which it was seen, as a hash. */
  readonly workspace: string;
}

/** The path of that entry below `.git`. Its `id` is the text of a `.git` file, one of these two, or empty. */
export const SETUP = "config";
export const UNREADABLE = "unreadable";
const AROUND_WORKSPACE = "around the workspace";

/** The files in which git notes that a command is half done, each with that command. They hold a commit's id. */
export const HALF_DONE: ReadonlyMap<RawText, string> = new Map([
  ["MERGE_HEAD", "merge"],
  ["CHERRY_PICK_HEAD", "cherry-pick"],
  ["REVERT_HEAD", "revert"],
  ["rebase-merge/orig-head", "rebase"],
]);

const KEPT_REFS = ["refs/heads", "refs/tags", "refs/notes"];

/** What a snapshot holds of a repository. */
export interface RecordedRefs {
  /** Its `.git`. */
  readonly entry: Entry | undefined;
  /** The objects that its refs and its staged paths name. */
  readonly tips: readonly string[];
  /** Differs if what is staged does. */
  readonly stagedKey?: string;
  readonly risk?: "unreadable" | "too_large";
}

/** A repository of the user's. A model may have written its configuration, so no command here runs a filter. */
export class Repository {
  readonly layout: GitLayout;
  readonly git: Git;

  constructor(layout: GitLayout) {
    const own = { GIT_DIR: layout.gitDirectory, GIT_WORK_TREE: layout.root, GIT_ALLOW_PROTOCOL: "" };
    this.layout = layout;
    this.git = new Git(layout.root, personalVariables(), own);
  }

  /** The repository whose top this folder is, even if it is damaged. */
  static at(root: string): Repository | undefined {
    const dotGit = join(root, ".git");
    if (lstatSync(dotGit, { throwIfNoEntry: false })?.isSymbolicLink()) return undefined;
    const layout = findGitLayout(root);
    if (layout?.root === root) return new Repository(layout);
    const isDamaged = ["objects", "refs"].some((name) => existsSync(join(dotGit, name)));
    return isDamaged ? new Repository({ root, gitDirectory: dotGit, commonDirectory: dotGit }) : undefined;
  }

  /** Differs whenever the index does. */
  get indexStamp(): string {
    return stampOf(statAt(join(this.layout.gitDirectory, "index")));
  }

  /** Differs whenever the refs might, and needs no process. */
  get refsStamp(): string {
    const { gitDirectory, commonDirectory } = this.layout;
    const common = (name: string): string => join(commonDirectory, name);
    const loose = [...KEPT_REFS, "refs/stash"].flatMap((name) => filesBelow(common(name)));
    const own = ["HEAD", ...HALF_DONE.keys()].map((name) => join(gitDirectory, name));
    const texts = [...own, common("reftable/tables.list"), ...loose].map((file) => file + rawTextAt(file));
    const stamps = ["packed-refs", "logs/refs/stash", "config", "objects/pack"].map((name) =>
      stampOf(statAt(common(name))),
    );
    return sha1([...texts, ...stamps].join("\0"));
  }

  /** The files in the index, and the folders that lead to them, from the top. */
  async trackedPaths(): Promise<{ key: string; paths: () => ReadonlySet<RawText> }> {
    const listing = (await orNothing(this.git.bytes(["ls-files", "-z"]))) ?? Buffer.alloc(0);
    const paths = (): Set<RawText> => {
      const files = listing.toString("latin1").split("\0");
      const folders = new Set(files.map((file) => file.slice(0, file.lastIndexOf("/") + 1)));
      return new Set([...files, ...[...folders].flatMap(foldersAbove).map((folder) => `${folder}/`)]);
    };
    return { key: sha1(listing), paths };
  }

  /**
   * Stores the refs and what is staged as a folder, and borrows the objects that they need. `isAround` if it lies
   * around the workspace. `withSameRefs` is an earlier record, if no ref has moved since.
   */
  async record(
    { store, path }: { readonly store: ObjectStore; readonly path: string },
    writer: ObjectWriter,
    isAround: boolean,
    withSameRefs: RecordedRefs | undefined,
  ): Promise<RecordedRefs> {
    const [paths, found] = await Promise.all([stagedPaths(this.git), withSameRefs ? undefined : this.#refs()]);
    const staged = [...(paths ?? [])];
    const stagedKey = sha1(JSON.stringify(staged));
    if (withSameRefs?.stagedKey === stagedKey) return withSameRefs;
    const refs = withSameRefs ? await this.#refs() : found;
    for (const [name, { staged: version }] of staged) refs?.set(INDEX + name, ref(version));
    const tips = [...(refs?.values() ?? [])].flatMap(objectsNamedBy);
    // The store cannot hold the objects of a repository that uses SHA-256.
    const isComplete =
      (await borrowObjects(store, this.layout.commonDirectory)) && tips.every((id) => id.length === 40);
    const setup: RepositorySetup = { files: this.#setupFiles(), isComplete, workspace: sha1(path) };
    const id = !refs ? UNREADABLE : isAround ? AROUND_WORKSPACE : rawTextAt(join(this.layout.root, ".git"));
    const all = new Map(refs).set(SETUP, {
      type: "repository",
      category: "repository",
      mode: 0,
      id,
      detail: JSON.stringify(setup),
    });

    const empty = new ObjectWriter(store);
    const start = writeFolder(new Map(), empty, "always");
    await empty.flush();
    const entries = new Map(Array.from(all, ([name, entry]) => [isAround ? `.git/${name}` : name, entry]));
    const tree = await new Trees(store).edit(start, entries, writer);
    return {
      entry: { type: "folder", category: "repository", mode: 0o755, id: tree },
      tips,
      stagedKey,
      risk: !refs ? "unreadable" : isComplete ? undefined : "too_large",
    };
  }

  /** `HEAD`, branches, tags, notes, stashes and what is half done, by their paths below `.git`, if git can read them. */
  async #refs(): Promise<Map<RawText, Entry> | undefined> {
    // Asking for the type makes git look for the object.
    const format = "--format=%(objecttype) %(objectname) %(refname) %(symref)";
    const listing = await orNothing(this.git.bytes(["for-each-ref", format, ...KEPT_REFS, "refs/stash"]));
    if (!listing) return undefined;
    const refs = new Map<RawText, Entry>();
    for (const [, id = "", name = ""] of listing.toString("latin1").matchAll(/^\w+ (\w+) ([^ ]+) $/gm))
      refs.set(name, ref(id));
    refs.set("HEAD", ref(await this.#head()));
    for (const name of HALF_DONE.keys()) {
      const textOf = (file: string): RawText => rawTextAt(join(this.layout.gitDirectory, file));
      const id = /^[\da-f]{40,}/.exec(textOf(name))?.[0];
      const files = id ? [name, "MERGE_MSG", "MERGE_MODE"].map((file) => [file, textOf(file)]) : [];
      if (id) refs.set(name, { ...ref(id), detail: JSON.stringify(files.filter(([, text]) => text)) });
    }
    if (refs.delete("refs/stash")) {
      for (const [position, { id, message }] of (await this.stashes()).reverse().entries())
        refs.set(`stash/${id}`, { ...ref(id), detail: `${position} ${message}` });
    }
    return refs;
  }

  /** The latest comes first. */
  async stashes(): Promise<{ id: string; message: string }[]> {
    const log = await orNothing(
      this.git.text(["log", "-g", "--no-show-signature", "--format=%H %gs", "refs/stash", "--"]),
    );
    return Array.from(log?.matchAll(/^(\w+) (.*)$/gm) ?? [], ([, id = "", message = ""]) => ({ id, message }));
  }

  #setupFiles(): RepositorySetup["files"] {
    const { commonDirectory } = this.layout;
    const hooks = namesIn(join(commonDirectory, "hooks")).filter((name) => !name.endsWith(".sample"));
    const names = ["config", "shallow", "info/exclude", "info/attributes", ...hooks.map((name) => `hooks/${name}`)];
    const files = names.map((name) => [name, rawTextAt(join(commonDirectory, name))]);
    return Object.fromEntries(files.filter(([, text]) => text));
  }

  async #head(): Promise<RawText> {
    const text = rawTextAt(join(this.layout.gitDirectory, "HEAD")).trim();
    // With a reftable, the file is only there to keep old versions of git out.
    if (text !== "ref: refs/heads/.invalid") return text;
    const branch = await orNothing(this.git.text(["symbolic-ref", "--quiet", "HEAD"]));
    return branch ? `ref: ${toRaw(branch)}` : this.git.text(["rev-parse", "HEAD"]);
  }
}

/** What decides a workspace's categories from outside it. A copy of the workspace is given the same. */
export interface Surroundings {
  readonly repository?: Repository;
  /** The way from the top of the repository to the workspace. It is empty, or ends with a slash. */
  readonly prefix: RawText;
  readonly ignoreFiles: IgnoreFiles;
}

export async function surroundingsOf(workspace: string): Promise<Surroundings> {
  const layout = findGitLayout(workspace);
  const repository = layout && new Repository(layout);
  // This is asked outside a repository too, so that a missing git is found before anything rests on it.
  const configured = await (repository?.git ?? new Git("/", personalVariables()))
    .text(["config", "--path", "core.excludesFile"])
    .catch((error: unknown) => (error instanceof GitError && error.exitCode ? "" : Promise.reject(error)));
  const none = { prefix: "", ignoreFiles: new IgnoreFiles() };
  if (!layout) return none;

  const { HOME = homedir(), XDG_CONFIG_HOME = join(HOME, ".config") } = process.env;
  const general = [configured || join(XDG_CONFIG_HOME, "git/ignore"), join(layout.commonDirectory, "info/exclude")];
  let ignoreFiles = new IgnoreFiles(undefined, "", general.map(rawTextAt).join("\n"));
  const wayTo = (folder: string): RawText => (folder === layout.root ? "" : `${toRaw(relative(layout.root, folder))}/`);
  for (const folder of ancestorsOf(workspace)
    .filter((each) => isInside(each, layout.root))
    .reverse()) {
    // A workspace that the repository ignores as a whole is no part of it.
    if (folder !== layout.root && ignoreFiles.ignores(wayTo(folder))) return none;
    if (folder !== workspace)
      ignoreFiles = new IgnoreFiles(ignoreFiles, wayTo(folder), rawTextAt(join(folder, ".gitignore")));
  }
  return { repository, prefix: wayTo(workspace), ignoreFiles };
}

/** The objects that a ref or a staged path needs. */
export function objectsNamedBy({ id }: Entry): string[] {
  return /^\w+$/.test(id) ? [id] : objectsOf(id);
}

export function stampOf(stats: Stats | undefined): string {
  return stats ? contentStampOf(stats) + timeStamp(stats.ctimeMs) : "";
}

/** The start of a stamp, which a change of mode leaves alone. */
export function contentStampOf({ ino, size, mtimeMs }: Stats): string {
  return `${ino} ${size} ${timeStamp(mtimeMs)} `;
}

/** To the microsecond. Two small integers are printed several times faster than one fraction. */
function timeStamp(ms: number): string {
  return `${Math.trunc(ms / 1e6)}.${Math.trunc((ms % 1e6) * 1e3)}`;
}

/** Like git, we pass over a file that is missing or that we may not read. */
export function rawTextAt(file: string | Buffer): RawText {
  try {
    return statSync(file, { throwIfNoEntry: false })?.isFile() ? readFileSync(file, "latin1") : "";
  } catch (error) {
    return codeOf(error) === "EACCES" ? "" : (ifMissing(error) ?? "");
  }
}

function ref(id: string): Entry {
  return { type: "ref", category: "repository", mode: 0, id };
}

function filesBelow(path: string): string[] {
  return statAt(path)?.isDirectory() ? namesIn(path).flatMap((name) => filesBelow(join(path, name))) : [path];
}

function personalVariables(): Record<string, string | undefined> {
  const { PATH, HOME, XDG_CONFIG_HOME } = process.env;
  return { PATH, HOME, XDG_CONFIG_HOME };
}

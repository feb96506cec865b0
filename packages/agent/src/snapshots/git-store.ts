import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { statAt } from "../environment/local-files.js";
import { fromRaw, type RawText, records } from "../git/raw-text.js";
import { type GitResult, runGit } from "./run-git.js";
import { SnapshotError } from "./snapshot-error.js";

/** A file in a snapshot. */
export interface Entry {
  mode: string;
  blob: string;
}

/** How a path differs between two snapshots. A side is missing where there is no file. */
export interface Change {
  before?: Entry;
  after?: Entry;
}

export function sameEntry(a: Entry | undefined, b: Entry | undefined): boolean {
  return a?.mode === b?.mode && a?.blob === b?.blob;
}

interface GitOptions {
  workTree?: string;
  index?: string;
  input?: RawText;
}

/** This outranks every .gitattributes, so that files are stored and restored byte for byte. */
const ATTRIBUTES = "* -text -filter -ident !eol !working-tree-encoding !diff\n";
const SETTINGS = ["core.protectNTFS=false", "core.quotePath=false", "core.compression=1", "core.bigFileThreshold=16m"];

/** A bare repository of our own, used through plumbing commands and with none of the user's configuration. */
export class GitStore {
  readonly folder: string;

  private constructor(folder: string) {
    this.folder = folder;
  }

  static async open(folder: string): Promise<GitStore> {
    const store = new GitStore(folder);
    if (statAt(join(folder, "HEAD"))) return store;
    for (const name of ["objects", "refs", "info", "indexes", "scratch"]) {
      await mkdir(join(folder, name), { recursive: true, mode: 0o700 });
    }
    await store.put("info/attributes", ATTRIBUTES);
    await store.put("HEAD", "ref: refs/heads/main\n");
    return store;
  }

  /** Writes a file of the store in one step, as other processes may be reading it. */
  async put(name: string, content: string): Promise<string> {
    await this.withScratchFile(async (scratch) => {
      await writeFile(scratch, content);
      await rename(scratch, join(this.folder, name));
    });
    return join(this.folder, name);
  }

  async withScratchFile<Result>(use: (path: string) => Promise<Result>): Promise<Result> {
    const path = join(this.folder, "scratch", crypto.randomUUID());
    try {
      return await use(path);
    } finally {
      await rm(path, { force: true, recursive: true });
    }
  }

  async git(args: string[], options: GitOptions = {}): Promise<RawText> {
    const { exitCode, stdout, stderr } = await this.tryGit(args, options);
    if (exitCode === 0) return stdout;
    throw new SnapshotError(`git ${args[0]} failed in the snapshot store ${this.folder}: ${fromRaw(stderr).trim()}`);
  }

  tryGit(args: string[], { workTree, index, input }: GitOptions = {}): Promise<GitResult> {
    const env = {
      PATH: process.env.PATH,
      HOME: this.folder,
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_ATTR_NOSYSTEM: "1",
      GIT_DIR: this.folder,
      GIT_WORK_TREE: workTree,
      GIT_INDEX_FILE: index,
    };
    return runGit([...SETTINGS.flatMap((setting) => ["-c", setting]), ...args], workTree ?? this.folder, env, input);
  }

  /** The files that differ between two snapshots. */
  async changes(from: string, to: string): Promise<Map<RawText, Change>> {
    const fields = records(await this.compare(from, to, ["-z", "--no-renames"]));
    const entry = (mode = "", blob = ""): Entry | undefined => (mode === "000000" ? undefined : { mode, blob });
    const changes = new Map<RawText, Change>();
    for (let at = 0; at < fields.length; at += 2) {
      const [oldMode, newMode, oldBlob, newBlob] = fields[at]?.slice(1).split(" ") ?? [];
      changes.set(fields[at + 1] ?? "", { before: entry(oldMode, oldBlob), after: entry(newMode, newBlob) });
    }
    return changes;
  }

  /** Runs diff-tree. A snapshot that is not there is an error, and never an empty one. */
  async compare(from: string, to: string, options: string[]): Promise<RawText> {
    const missing = (id: string): SnapshotError => new SnapshotError(`The snapshot ${id} is not in ${this.folder}.`);
    for (const id of [from, to]) if (!/^[0-9a-f]{40}$/.test(id)) throw missing(id);
    try {
      return await this.git(["diff-tree", "-r", ...options, from, to]);
    } catch (error) {
      for (const id of [from, to]) if ((await this.tryGit(["cat-file", "-e", id])).exitCode !== 0) throw missing(id);
      throw error;
    }
  }
}

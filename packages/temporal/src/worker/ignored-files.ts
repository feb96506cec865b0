import { lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { asFields, hasSecretName } from "@attractor/agent/internal";
import { EMPTY_TREE, type Repository } from "../git/repository.js";

/** What a file counts for at least, so that the limit on size is one on their number too. */
const SMALLEST_FILE_BYTES = 4096;

interface Found {
  readonly name: string;
  readonly stamp: string;
}

/**
 * The files of a checkout that git ignores. They stay off the run's branch, but a later stage may need one: a plan, a
 * report, a build. So they travel in commits of their own, up to a size.
 */
export class IgnoredFiles {
  /** The top-most paths that were too large, when last looked at. */
  leftOut: readonly string[] = [];
  /** The files that stay behind because they are named like secrets. */
  withheld: readonly string[] = [];
  readonly #repository: Repository;
  readonly #top: string;
  readonly #maxBytes: number;
  #last = { stamps: "", tree: EMPTY_TREE };

  constructor(repository: Repository, top: string, maxBytes: number) {
    this.#repository = repository;
    this.#top = top;
    this.#maxBytes = maxBytes;
  }

  /** The tree of what lies at or below these top-most paths. Like all names here, they have a character a byte. */
  async take(paths: readonly string[]): Promise<string> {
    const found = new Map(paths.map((path) => [path, this.#filesAt(path.replace(/\/$/, ""))]));
    this.leftOut = paths.filter((path) => !found.get(path)).map((path) => Buffer.from(path, "latin1").toString());
    const all = [...found.values()].flatMap((some) => some ?? []);
    this.withheld = all.flatMap(({ name }) => (hasSecretName(name) ? Buffer.from(name, "latin1").toString() : []));
    const files = all.filter(({ name }) => !hasSecretName(name));
    const stamps = files.map(({ name, stamp }) => `${name}\0${stamp}`).join("\0");
    if (stamps !== this.#last.stamps) this.#last = { stamps, tree: await this.#write(files) };
    return this.#last.tree;
  }

  /** `ours` on top of `theirs`, file by file. Such files are seldom text, so the later one wins. */
  async overlay(base: string | undefined, ours: string, theirs: string): Promise<string> {
    const fields = await this.#repository.git.fields([
      "diff-tree",
      "-r",
      "-z",
      "--no-renames",
      base ?? EMPTY_TREE,
      ours,
    ]);
    const entries = fields.flatMap((field, index) => {
      const [, mode, , id] = field.split(" ");
      return index % 2 === 0 ? `${mode} ${id}\t${fields[index + 1]}` : [];
    });
    return this.#repository.withEntries(theirs, entries);
  }

  #write(files: readonly Found[]): Promise<string> {
    const { git } = this.#repository;
    return this.#repository.withIndex(async (index) => {
      const options = { cwd: this.#top, env: { ...index, GIT_WORK_TREE: this.#top } };
      const input = asFields(files.map(({ name }) => name));
      await git.text(["update-index", "-z", "--add", "--remove", "--stdin"], { ...options, input });
      return git.text(["write-tree"], options);
    });
  }

  #filesAt(path: string): Found[] | undefined {
    const files: Found[] = [];
    const names = [path];
    let bytes = 0;
    for (const name of names) {
      const place = Buffer.concat([Buffer.from(join(this.#top, "/")), Buffer.from(name, "latin1")]);
      const stats = lstatSync(place, { throwIfNoEntry: false });
      if (stats?.isDirectory()) {
        for (const inner of readdirSync(place, "latin1")) if (inner !== ".git") names.push(`${name}/${inner}`);
      } else if (stats?.isFile() || stats?.isSymbolicLink()) {
        bytes += Math.max(stats.size, SMALLEST_FILE_BYTES);
        files.push({ name, stamp: `${stats.size} ${stats.ctimeMs}` });
      }
      if (bytes > this.#maxBytes) return undefined;
    }
    return files;
  }
}

import { createHash } from "node:crypto";
import { accessSync, constants, lstatSync, type Stats, statSync } from "node:fs";
import { cp, link, rename } from "node:fs/promises";
import { join } from "node:path";
import { codeOf, ifMissing } from "../environment/system-error.js";
import { asInput, foldersAbove, type RawText, records, toRaw } from "../git/raw-text.js";
import type { GitStore } from "./git-store.js";
import type { OuterRules } from "./outer-rules.js";

const EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";
const PLACEHOLDER = ".attractor-placeholder";
const ATTEMPTS = 3;

const digest = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 24);

/** A folder whose files go into a store. An index remembers what was there last time, so that only changes are read. */
export class WorkTree {
  readonly store: GitStore;
  readonly path: string;
  readonly rules: OuterRules;
  #last: { indexStamp: string; id: string } | undefined;
  #excludeOptions: Promise<string[]> | undefined;

  constructor(store: GitStore, path: string, rules: OuterRules) {
    this.store = store;
    this.path = path;
    this.rules = rules;
  }

  /** A file's full name, in the form in which Node takes any bytes. */
  locate(name: RawText): Buffer {
    return Buffer.from(`${toRaw(this.path)}/${name}`, "latin1");
  }

  lstat(name: RawText): Stats | undefined {
    try {
      return lstatSync(this.locate(name), { throwIfNoEntry: false });
    } catch (error) {
      return codeOf(error) === "EACCES" ? undefined : ifMissing(error);
    }
  }

  async take(): Promise<string> {
    for (let attempt = 1; ; attempt++) {
      try {
        // The index is only a cache, so the last attempt does without one that may be damaged.
        return await this.#withIndex((index) => this.#record(index), attempt < ATTEMPTS);
      } catch (error) {
        // git gives up on a file that changes under it.
        if (attempt === ATTEMPTS) throw error;
      }
    }
  }

  /** The top-most ignored files and folders. */
  ignored(): Promise<RawText[]> {
    return this.#withIndex(async (index) => {
      await this.#record(index);
      const listed = await this.#list(index, "--others", "--ignored", "--directory");
      // git also lists a folder that is not ignored itself but holds only ignored files, just before those.
      const itself = listed.filter((name, at) => !(name.endsWith("/") && listed[at + 1]?.startsWith(name)));
      return itself.map((name) => name.replace(/\/$/, ""));
    }, true);
  }

  /** Works on a private link to the index, so that no lock is shared between processes or left by a crash. */
  #withIndex<Result>(use: (index: string) => Promise<Result>, reuse: boolean): Promise<Result> {
    const shared = join(this.store.folder, "indexes", digest(this.path));
    return this.store.withScratchFile(async (index) => {
      if (reuse) {
        await link(shared, index)
          .catch(() => cp(shared, index, { preserveTimestamps: true }))
          .catch(ifMissing);
      }
      const result = await use(index);
      await rename(index, shared).catch(ifMissing);
      return result;
    });
  }

  async #record(index: string): Promise<string> {
    const git = (args: string[], input?: RawText): Promise<RawText> =>
      this.store.git(args, { workTree: this.path, index, input });
    const known = this.#last?.indexStamp === stampOf(index) ? this.#last : undefined;
    const { changed, added } = await this.#differences(index);
    const touched = [...changed, ...added];
    const forced = new Set(this.rules.forced);
    const rulesMayDiffer = forced.size > 0 || !known || touched.some((name) => /(^|\/)\.gitignore$/.test(name));
    const ignored = new Set(rulesMayDiffer ? await this.#list(index, "--cached", "--ignored") : []);
    const candidates = new Set([...touched, ...this.rules.forced.filter((name) => !ignored.has(name))]);
    const isFile = this.#fileTest();
    const keep = new Set([...candidates].filter((name) => (forced.has(name) || !ignored.has(name)) && isFile(name)));
    const drop = [...changed.filter((name) => !keep.has(name)), ...[...ignored].filter((name) => !forced.has(name))];
    if (known && keep.size === 0 && drop.length === 0) return known.id;

    if (drop.length > 0) await git(["update-index", "-z", "--force-remove", "--stdin"], asInput(drop));
    if (keep.size > 0)
      await git(["update-index", "-z", "--add", "--replace", "--remove", "--stdin"], asInput([...keep]));
    const id = (await git(["write-tree"])).trim();
    this.#last = { indexStamp: stampOf(index), id };
    return id;
  }

  /** The files in the index that look different on disk, and the files on disk that are not in it. */
  async #differences(index: string): Promise<{ changed: RawText[]; added: RawText[] }> {
    const options = { workTree: this.path, index };
    let [changed, added] = await Promise.all([
      this.store.git(["diff-files", "-z", "--name-only"], options).then(records),
      this.#list(index, "--others"),
    ]);
    // git does not look into a nested repository, unless the index already has a file in it. It lists the repository
    // as one entry, or not at all if a file of that name was there before.
    const replaced = changed.filter((name) => this.lstat(name)?.isDirectory()).map((name) => `${name}/`);
    for (let nested = [...replaced, ...added.filter(isFolder)]; nested.length > 0; nested = added.filter(isFolder)) {
      const placeholders = nested.map((folder) => folder + PLACEHOLDER);
      const input = asInput(placeholders.map((name) => `100644 ${EMPTY_BLOB}\t${name}`));
      await this.store.git(["update-index", "-z", "--replace", "--index-info"], { ...options, input });
      changed = changed.concat(placeholders);
      added = (await this.#list(index, "--others")).filter((name) => !nested.includes(name));
    }
    return { changed, added };
  }

  async #list(index: string, ...kinds: string[]): Promise<RawText[]> {
    const patterns = this.rules.patterns.join("\n");
    this.#excludeOptions ??= this.store
      .put(`info/exclude-${digest(patterns)}`, `${patterns}\n`)
      .then((file) => [`--exclude-from=${file}`, "--exclude-per-directory=.gitignore"]);
    const args = ["ls-files", "-z", ...kinds, ...(await this.#excludeOptions)];
    return records(await this.store.git(args, { workTree: this.path, index }));
  }

  /** Makes a test for what git can store: a link or a readable file, reached through real folders. */
  #fileTest(): (name: RawText) => boolean {
    const folders = new Map<RawText, boolean>();
    const isReal = (folder: RawText): boolean => {
      const real = folders.get(folder) ?? this.lstat(folder)?.isDirectory() ?? false;
      folders.set(folder, real);
      return real;
    };
    return (name) => {
      const stats = foldersAbove(name).every(isReal) ? this.lstat(name) : undefined;
      return stats !== undefined && (stats.isSymbolicLink() || (stats.isFile() && isReadable(this.locate(name))));
    };
  }
}

function isFolder(name: RawText): boolean {
  return name.endsWith("/");
}

function isReadable(path: Buffer): boolean {
  try {
    accessSync(path, constants.R_OK);
    return true;
  } catch {
    return false;
  }
}

function stampOf(index: string): string {
  const stats = statSync(index, { bigint: true, throwIfNoEntry: false });
  return `${stats?.ino} ${stats?.mtimeNs} ${stats?.size}`;
}

import { execFile } from "node:child_process";
import { chmodSync, mkdirSync, renameSync } from "node:fs";
import { join, normalize, relative } from "node:path";
import { promisify } from "node:util";
import { fromRaw, isInside } from "@attractor/agent/internal";
import { borrowRepositories, type CopyOptions, markTime, pathsTo, type Setup, setUp } from "./copy.js";
import { TreeCopier } from "./copy-tree.js";
import { bytesOf, entryAt, namesIn, removeTree } from "./entries.js";
import { Removal } from "./removal.js";

/** A copy reads these where they lie, so it need not hear of new ones. */
const OBJECTS = ["./.git/objects/??", "./.git/objects/pack"];

/** What `setup` did to a copy. The original lacks it. */
interface Preparation {
  /** What it changed and the folders that lead there, each with what it then held. */
  readonly paths: ReadonlyMap<string, readonly string[]>;
  readonly inodesBefore: ReadonlyMap<string, string>;
}

/**
 * A copy of a folder as it is now, which can be made so again for the price of one look at each file's time, there and
 * in the original. Two files beside it hold the times at which the original was last read and the copy was last ready.
 */
export class ReusableCopy {
  readonly #options: CopyOptions;
  readonly #copier: TreeCopier;
  /** The two inodes of each folder. Moving a folder changes no time of the files in it. */
  #inodes = new Map<string, string>();
  #preparation: Preparation | undefined;
  #changes: Promise<string[] | undefined> | undefined;

  private constructor(options: CopyOptions) {
    this.#options = options;
    this.#copier = new TreeCopier(options, `${options.to}.part`);
  }

  get from(): string {
    return this.#options.from;
  }

  /** Replaces whatever is at `to`. */
  static async make(options: CopyOptions): Promise<ReusableCopy> {
    const copy = new ReusableCopy(options);
    const { to, signal } = options;
    await Removal.of(to)?.wait(signal);
    signal?.throwIfAborted();
    mkdirSync(to, { recursive: true, mode: 0o700 });
    await markTime(`${to}.read`);
    await copy.#copier.copy(".", signal);
    await borrowRepositories(copy.#copier, options);
    await copy.#markReady();
    return copy;
  }

  /** What has changed in it since it was ready, if that can be told. Nothing may write in it from now until `refresh`. */
  changes(): Promise<string[] | undefined> {
    this.#changes ??= changedSince(`${this.#options.to}.ready`, this.#options.to, this.#options);
    return this.#changes;
  }

  /**
   * Makes it as it would be if it were made now, once it is `free`. What a setup made stays if it would be made alike.
   * It resolves to all paths that may differ from when it was last ready. With none, it must be made anew.
   */
  async refresh(free: Promise<void>, signal: AbortSignal): Promise<string[] | undefined> {
    const options = this.#options;
    const { from, to } = options;
    await markTime(`${to}.reading`);
    const [theirs, ours] = await Promise.all([
      changedSince(`${to}.read`, from, options, OBJECTS),
      free.then(() => this.changes()),
    ]);
    if (!theirs || !ours || !this.#isInPlace(".")) return undefined;
    const changed = [...theirs, ...ours];
    const files = changed.filter((path) => !isOfRepository(path));
    const replaced = new Set<string>();
    const isAlike = theirs.every(isOfRepository) || !this.#preparation;
    if (!isAlike || !(await this.#putBack(files, replaced, signal))) {
      files.push(...this.#forgetPreparation());
      await this.#putBack(files, replaced, signal);
    }
    if (changed.some(isOfRepository) || replaced.has(".git") || !this.#hasPlainRepository()) {
      await removeTree(join(to, ".git"));
      await borrowRepositories(this.#copier, options);
    }
    renameSync(`${to}.reading`, `${to}.read`);
    const touched = [...files, ...replaced, ...this.#copier.folders];
    await this.#markReady();
    return touched;
  }

  /** Runs the setup, unless what that made is still there. It says whether it did. */
  async prepare(setup: Setup | undefined, signal: AbortSignal): Promise<boolean> {
    if (this.#preparation || !setup) return false;
    const { to } = this.#options;
    await setUp({ ...this.#options, setup, signal });
    const changed = await this.changes();
    const paths = new Map<string, readonly string[]>();
    this.#preparation = { paths, inodesBefore: new Map(this.#inodes) };
    if (!changed) this.#inodes.clear();
    for (const path of new Set(changed?.filter((each) => !isOfRepository(each)).flatMap(pathsTo))) {
      paths.set(path, namesIn(join(to, path)));
      if (entryAt(join(to, path))?.isDirectory()) this.#copier.folders.add(path);
    }
    await this.#markReady();
    return true;
  }

  /** Makes some paths as the original has them. It stops, and resolves to false, at one that the setup made. */
  async #putBack(paths: readonly string[], replaced: Set<string>, signal: AbortSignal): Promise<boolean> {
    for (const path of [...new Set(paths)].sort((a, b) => a.length - b.length)) {
      if (pathsTo(path).some((above) => replaced.has(above))) continue;
      const differing = this.#isInPlace(path) ? this.#compare(path) : new Map([[path, true]]);
      for (const [each, isWanted] of differing) {
        if (this.#preparation?.paths.has(each)) return false;
        replaced.add(each);
        await removeTree(join(this.#options.to, each));
        if (isWanted) await this.#copier.copy(each, signal);
      }
    }
    return true;
  }

  /** Gives the paths that the setup changed, which now count as any other change. */
  #forgetPreparation(): string[] {
    const preparation = this.#preparation;
    this.#preparation = undefined;
    this.#inodes = new Map(preparation?.inodesBefore ?? this.#inodes);
    return [...(preparation?.paths.keys() ?? [])];
  }

  /** Puts a folder's mode back, and gives the paths that it lacks (true) or should not have (false). */
  #compare(path: string): Map<string, boolean> {
    const [source, target] = [join(this.from, path), join(this.#options.to, path)];
    const mode = entryAt(source)?.mode;
    if (mode !== undefined && path !== ".") chmodSync(bytesOf(target), mode | 0o700);
    const wanted = new Set(this.#preparation?.paths.get(path) ?? namesIn(source));
    const present = new Set(namesIn(target));
    const differing = [...wanted, ...present].filter((name) => wanted.has(name) !== present.has(name));
    return new Map(differing.map((name) => [join(path, name), wanted.has(name)]));
  }

  /** Whether all that it borrows lies in the original's `.git`, where a change would have been seen. */
  #hasPlainRepository(): boolean {
    const isPlain = (path: string): boolean => path === "." && entryAt(join(this.from, ".git"))?.isDirectory() === true;
    return [...this.#copier.checkouts].every(isPlain);
  }

  #isInPlace(path: string): boolean {
    return (
      entryAt(join(this.#options.to, path))?.isDirectory() === true && this.#inodes.get(path) === this.#inodesOf(path)
    );
  }

  #inodesOf(path: string): string {
    return [this.from, this.#options.to].map((top) => entryAt(join(top, path))?.ino).join(" ");
  }

  async #markReady(): Promise<void> {
    for (const path of this.#copier.folders) this.#inodes.set(path, this.#inodesOf(path));
    this.#copier.folders.clear();
    this.#changes = undefined;
    await markTime(`${this.#options.to}.ready`);
  }
}

function isOfRepository(path: string): boolean {
  return path === ".git" || path.startsWith(".git/");
}

/**
 * The files and folders of a tree that have changed since a file's time, or undefined if `find` cannot tell. Whatever
 * changes a file sets its ctime, or its folder's.
 */
async function changedSince(
  marker: string,
  top: string,
  { exclude, env }: CopyOptions,
  patterns: readonly string[] = [],
): Promise<string[] | undefined> {
  const excluded = exclude
    .filter((path) => isInside(path, top))
    .map((path) => `./${relative(top, path).replace(/[\\*?[]/g, "\\$&")}`);
  const pruning = [...patterns, ...excluded].flatMap((pattern) => ["-path", pattern, "-prune", "-o"]);
  const how = { cwd: top, env: { PATH: env.PATH }, encoding: "latin1", maxBuffer: 1 << 28 } as const;
  return promisify(execFile)("find", [".", ...pruning, "-cnewer", marker, "-print0"], how).then(
    ({ stdout }) =>
      stdout
        .split("\0")
        .slice(0, -1)
        .map((path) => normalize(fromRaw(path))),
    () => undefined,
  );
}

import {
  chmodSync,
  constants,
  cpSync,
  mkdirSync,
  mkdtempSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  unlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { copyFile } from "node:fs/promises";
import { join } from "node:path";
import { codeOf, ifMissing } from "../../environment/system-error.js";
import { foldersAbove, fromRaw, onDisk, type RawText, toRaw } from "../../git/raw-text.js";
import { namesIn } from "../store/borrowed-objects.js";
import { largeFileSource, largeFileTime } from "../store/large-files.js";
import { isRunning } from "../store/owners.js";
import { SnapshotError } from "../store/snapshot-error.js";
import type { Change, Entry } from "../store/trees.js";
import { lstatAt, STAGING_PREFIX, type Workspace } from "../take/scanner.js";
import { folded } from "./plan.js";

const BATCH_BYTES = 64 << 20;
/** So few are read one at a time, which saves the process that asks for their sizes. */
const FEW_FILES = 3;
const OWNER_MAY_WRITE = 0o700;

/**
 * The files of a restore. All are first written to a folder on the workspace's own disk, and then renamed into place,
 * so a full disk or a missing object stops it before any file is touched, and a crash leaves each one whole.
 */
export class StagedFiles {
  /** How many have been written. */
  files = 0;
  readonly #workspace: Workspace;
  readonly #updates: (readonly [RawText, Change])[];
  readonly #staged = new Map<RawText, string>();
  #folder: string | undefined;

  constructor(workspace: Workspace, updates: ReadonlyMap<RawText, Change>) {
    const onlyFiles = (entry: Entry | undefined): Entry | undefined =>
      entry?.category === "repository" ? undefined : entry;
    this.#workspace = workspace;
    this.#updates = [...updates]
      .map(([path, { before, after }]) => [path, { before: onlyFiles(before), after: onlyFiles(after) }] as const)
      .filter(([, { before, after }]) => before || after)
      .sort(([a], [b]) => (a < b ? -1 : 1));
  }

  async stage(): Promise<void> {
    const { store, path } = this.#workspace;
    const files = this.#updates.flatMap(([name, { after }]) =>
      after && after.type !== "folder" ? [{ name, ...after }] : [],
    );
    for (const name of namesIn(path)) {
      const isAbandoned =
        name.startsWith(STAGING_PREFIX) && !isRunning(Number.parseInt(name.slice(STAGING_PREFIX.length), 10));
      if (isAbandoned) rmSync(join(path, name), { recursive: true, force: true });
    }
    if (files.length === 0) return;
    const folder = mkdtempSync(join(path, `${STAGING_PREFIX}${process.pid}-`));
    this.#folder = folder;
    const blobs = files.filter(({ type }) => type !== "large").map(({ id }) => id);
    const sizes = await store.sizes(blobs.length > FEW_FILES ? blobs : []);
    let batch: Promise<void>[] = [];
    let bytes = 0;
    for (const file of files) {
      const staged = join(folder, String(this.#staged.size));
      this.#staged.set(file.name, staged);
      batch.push(this.#write(file, staged));
      bytes += sizes.get(file.id) ?? BATCH_BYTES;
      if (bytes < BATCH_BYTES && file !== files.at(-1)) continue;
      // None may still be writing when the folder is discarded.
      await Promise.allSettled(batch);
      await Promise.all(batch);
      [batch, bytes] = [[], 0];
    }
  }

  /** Removals come first, as on a disk that ignores case they may name the very file that is then written. */
  commit(): void {
    const modes = this.#unlockFolders();
    const staying = new Map<string, RawText>();
    try {
      for (const [path, { before, after }] of this.#updates.toReversed()) {
        if (!before || (after && (before.type === "folder") === (after.type === "folder"))) continue;
        this.#refuseLinkAbove(path);
        if (this.#remove(path, before)) modes.delete(path);
        else staying.set(folded(path), path);
      }
      for (const [path, { after }] of this.#updates) {
        if (!after) continue;
        this.#refuseLinkAbove(after.type === "folder" ? `${path}/` : path);
        const otherCase = staying.get(folded(path));
        if (otherCase !== undefined && lstatAt(this.#raw(path))) renameSync(this.#at(otherCase), this.#at(path));
        const folder = after.type === "folder" ? path : foldersAbove(path).at(-1);
        if (folder !== undefined) mkdirSync(this.#at(folder), { recursive: true });
        if (after.type === "folder") modes.set(path, after.mode);
        else this.#moveIn(path);
      }
    } finally {
      for (const [path, mode] of [...modes].sort(([a], [b]) => (a < b ? 1 : -1)))
        if (this.#linkAbove(`${path}/`) === undefined) chmodSync(this.#at(path), mode);
    }
  }

  discard(): void {
    if (this.#folder) rmSync(this.#folder, { recursive: true, force: true });
  }

  async #write(entry: Entry, staged: string): Promise<void> {
    const { store } = this.#workspace;
    if (entry.type === "link") return symlinkSync(await store.read("blob", entry.id), staged);
    if (entry.type === "large") {
      const source = largeFileSource(store, entry.id);
      if (!source) throw new SnapshotError(`A large file has just been written to, and ${store.folder} has no copy.`);
      await copyFile(source, staged, constants.COPYFILE_FICLONE);
      utimesSync(staged, new Date(), largeFileTime(entry));
    } else writeFileSync(staged, await store.read("blob", entry.id));
    chmodSync(staged, entry.mode);
    this.files++;
  }

  #moveIn(path: RawText): void {
    const staged = this.#staged.get(path) ?? "";
    try {
      renameSync(staged, this.#at(path));
    } catch (error) {
      if (codeOf(error) !== "EXDEV") throw error;
      // Another disk is mounted in the workspace.
      const beside = join(
        this.#workspace.path,
        fromRaw(foldersAbove(path).at(-1) ?? ""),
        `${STAGING_PREFIX}${process.pid}`,
      );
      try {
        cpSync(staged, beside, { verbatimSymlinks: true, preserveTimestamps: true });
        renameSync(beside, this.#at(path));
      } finally {
        rmSync(beside, { force: true });
      }
    }
  }

  /** The plan has seen no such link, but a process that is still running may have made one since. */
  #refuseLinkAbove(path: RawText): void {
    const link = this.#linkAbove(path);
    if (link !== undefined)
      throw new SnapshotError(`The restore has stopped, as ${fromRaw(this.#raw(link))} has just become a link.`);
  }

  #linkAbove(path: RawText): RawText | undefined {
    return foldersAbove(path).find((folder) => lstatAt(this.#raw(folder))?.isSymbolicLink());
  }

  /** A folder stays if it still holds something. */
  #remove(path: RawText, { type }: Entry): boolean {
    try {
      (type === "folder" ? rmdirSync : unlinkSync)(this.#at(path));
      return true;
    } catch (error) {
      return ["ENOTEMPTY", "EEXIST", "EBUSY"].includes(codeOf(error) ?? "") ? false : (ifMissing(error) ?? true);
    }
  }

  /** Makes the read-only folders on the way writable, and gives the modes to put back. */
  #unlockFolders(): Map<RawText, number> {
    const modes = new Map<RawText, number>();
    const noFolders = new Set<RawText>();
    for (const folder of new Set(this.#updates.flatMap(([path]) => foldersAbove(path)))) {
      const stats = noFolders.has(foldersAbove(folder).at(-1) ?? "") ? undefined : lstatAt(this.#raw(folder));
      if (!stats?.isDirectory()) noFolders.add(folder);
      else if ((stats.mode & OWNER_MAY_WRITE) !== OWNER_MAY_WRITE) {
        chmodSync(this.#at(folder), stats.mode | OWNER_MAY_WRITE);
        modes.set(folder, stats.mode & 0o7777);
      }
    }
    return modes;
  }

  #raw(path: RawText): RawText {
    return `${toRaw(this.#workspace.path)}/${path}`;
  }

  #at(path: RawText): string | Buffer {
    return onDisk(this.#raw(path));
  }
}

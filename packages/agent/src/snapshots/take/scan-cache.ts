// What the last scan of a workspace found, so that the next reads only what has changed. It is only ever a cache.
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readFileSync, rmSync, statfsSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { deserialize, serialize } from "node:v8";
import { foldersAbove, fromRaw, isText, type RawText, toRaw } from "../../git/raw-text.js";
import { namesIn } from "../store/borrowed-objects.js";
import { type ObjectStore, sha1 } from "../store/object-store.js";
import type { Entry } from "../store/trees.js";
import type { RecordedRefs } from "./repository.js";

/** Something in a workspace that a restore might not bring back, and why. */
export interface AtRisk {
  readonly path: string;
  /**
   * - `generated`: a folder of dependencies or build output, of which only the listing is kept.
   * - `linked`: a large file that is kept by a hard link. Its deletion can be undone, but not a write into it.
   * - `too_large`: a large file, or a repository's history, that could be neither copied nor linked.
   * - `unreadable`: a file, folder or repository that could not be read.
   */
  readonly reason: "generated" | "linked" | "too_large" | "unreadable";
}

export interface ScannedRepository extends RecordedRefs {
  readonly indexStamp: string;
  readonly trackedKey: string;
  readonly refsStamp: string;
}

export type ScannedFile = readonly [name: RawText, stamp: string, entry: Entry, risk?: AtRisk["reason"]];

export interface ScannedFolder {
  readonly id: string;
  readonly inode: number;
  /** The rules that reached it from above, and those that then applied in it. */
  readonly inherited: string;
  readonly rules: string;
  /** A hash of all that decides `id`. */
  readonly digest: string;
  /** `ScannedFile[]`, as JSON that is parsed only if the folder has changed. */
  readonly files: string;
  readonly folders: readonly (readonly [RawText, ScannedFolder])[];
  readonly repository?: ScannedRepository;
  /** These cover the folders below it too. `held` has the commits and large files that its tree does not reach. */
  readonly size: number;
  readonly held: readonly string[];
  readonly ignored: readonly RawText[];
  readonly atRisk: readonly AtRisk[];
}

export interface Scan {
  readonly startedAt: number;
  /** The real paths that it left out. */
  readonly excluded: readonly string[];
  readonly root: ScannedFolder;
}

const VERSION = 2;
/** Below this many files, looking at each is quicker than starting a process. */
const MIN_SIZE_FOR_FIND = 5000;
/** A part of a workspace may be on a disk that counts whole seconds. A copy is all on one, and all its files are new. */
const CLOCK_MARGIN_MS = { wholeSeconds: 2000, fine: 100 };
const MAX_FOLDERS_FOR_A_PROCESS = 2000;
/** ext4, XFS, Btrfs, tmpfs, overlayfs, ZFS and F2FS, whose times are this machine's own. */
const LOCAL_DISKS = new Set([0xef53, 0x58465342, 0x9123683e, 0x01021994, 0x794c7630, 0x2fc12fc1, 0xf2f52010]);

export function loadScan(store: ObjectStore, key: string): Scan | undefined {
  const [name] = scansOf(store, key);
  try {
    return name === undefined ? undefined : deserialize(readFileSync(join(store.folder, "scans", name)));
  } catch {
    // It is damaged, or from a later Node, or another process has just replaced it.
    return undefined;
  }
}

export function saveScan(store: ObjectStore, key: string, scan: Scan): void {
  const name = `${prefixOf(key)}${scan.root.id}`;
  store.put(`scans/${name}`, serialize(scan));
  for (const other of scansOf(store, key))
    if (other !== name) rmSync(join(store.folder, "scans", other), { force: true });
}

/**
 * The folders in or below which something may have changed since a scan, or undefined if that may be any. Whatever
 * changes a file sets its ctime, or its folder's. `find` checks those in half of Node's time, and on every core.
 */
export async function changedFolders(
  store: ObjectStore,
  workspace: string,
  scan: Scan,
  excluded: readonly string[],
  isCopy = false,
): Promise<Set<RawText> | undefined> {
  const isLocal =
    LOCAL_DISKS.has(statfsSync(workspace).type) || (process.platform === "darwin" && workspace.startsWith("/Users/"));
  if (scan.root.size < MIN_SIZE_FOR_FIND || !isLocal || Date.now() < scan.startedAt) return undefined;
  const { suspects, checked } = foldersOf(scan);
  for (const folder of [...scan.excluded, ...excluded]) {
    if (folder.startsWith(`${workspace}/`)) suspects.push(toRaw(`.${folder.slice(workspace.length)}`));
  }

  const marker = join(store.folder, "scratch", randomUUID());
  const hasFineTimes = isCopy && statSync(workspace).ctimeMs % 1000 !== 0;
  const since = new Date(scan.startedAt - CLOCK_MARGIN_MS[hasFineTimes ? "fine" : "wholeSeconds"]);
  writeFileSync(marker, "");
  utimesSync(marker, since, since);
  const processes = Math.min(availableParallelism(), 8);
  const share = Math.min(Math.ceil(checked.length / processes), MAX_FOLDERS_FOR_A_PROCESS);
  const found: RawText[][] = [suspects];
  const work = async (): Promise<void> => {
    while (checked.length > 0) found.push(await findChanged(workspace, checked.splice(0, share), marker));
  };
  await Promise.all(Array.from({ length: processes }, work));
  rmSync(marker, { force: true });
  return withFoldersAbove(found.flat());
}

/** The same, where it is known which paths have changed. */
export function foldersAround(scan: Scan, paths: readonly string[]): Set<RawText> {
  return withFoldersAbove([...foldersOf(scan).suspects, ...paths.map((path) => `./${toRaw(path)}`)]);
}

/** Suspects are looked into every time: a repository's refs may lie elsewhere, and `find` cannot be given every name. */
function foldersOf({ root }: Scan): { suspects: RawText[]; checked: RawText[] } {
  const [suspects, checked]: [RawText[], RawText[]] = [[], []];
  const collect = (path: RawText, { folders, repository }: ScannedFolder): void => {
    (repository || !isText(path) ? suspects : checked).push(path);
    for (const [name, folder] of folders) collect(`${path}/${name}`, folder);
  };
  collect(".", root);
  return { suspects, checked };
}

function withFoldersAbove(paths: readonly RawText[]): Set<RawText> {
  return new Set(paths.flatMap((path) => foldersAbove(`${path}/`).map((folder) => folder.slice(2))));
}

async function findChanged(cwd: string, folders: RawText[], marker: string): Promise<RawText[]> {
  const args = [...folders.map(fromRaw), "-maxdepth", "1", "-cnewer", marker, "-print0"];
  const options = { cwd, env: { PATH: process.env.PATH }, encoding: "latin1", maxBuffer: 1 << 28 } as const;
  return promisify(execFile)("find", args, options).then(
    ({ stdout }) => stdout.split("\0").slice(0, -1),
    // A folder is gone, or this `find` lacks the option.
    () => folders,
  );
}

function scansOf(store: ObjectStore, key: string): string[] {
  return namesIn(join(store.folder, "scans")).filter((name) => name.startsWith(prefixOf(key)));
}

function prefixOf(key: string): string {
  return `${sha1(`${VERSION} ${key}`).slice(0, 16)}-`;
}

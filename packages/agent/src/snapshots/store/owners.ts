// A project's runs and sessions share one store. Each has a file in it that lists the snapshots which it holds.
import { randomUUID } from "node:crypto";
import { appendFileSync, cpSync, existsSync, lstatSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { findGitLayout } from "../../environment/git-layout.js";
import { statAt, textAt } from "../../environment/local-files.js";
import { codeOf } from "../../environment/system-error.js";
import { namesIn } from "./borrowed-objects.js";
import { ObjectStore, sha1 } from "./object-store.js";
import { failedTo, SnapshotError } from "./snapshot-error.js";

const MAX_LOCK_WAIT_MS = 600_000;
/** After this long, the process that a lock names is taken to be another one with the same number. */
const STALE_LOCK_MS = 3_600_000;

/** What a run or a session holds in a store: snapshots, and the commits and large files that they name. */
export class Owner {
  readonly #file: string;
  readonly #held: Set<string>;

  constructor(store: ObjectStore, id: string) {
    this.#file = join(store.folder, "owners", id);
    this.#held = new Set(heldBy(store.folder, id));
  }

  hold(ids: readonly string[]): void {
    const added = [...new Set(ids)].filter((id) => !this.#held.has(id));
    // The line end comes first, so that a line which a full disk cut short spoils no other.
    if (added.length > 0) appendFileSync(this.#file, added.map((id) => `\n${id}`).join(""));
    for (const id of added) this.#held.add(id);
  }
}

/** The store in Attractor's home in which a run or a session has snapshots. Release 0.1.0 gave each its own. */
export function snapshotStoreOf(home: string, owner: string): string | undefined {
  const own = join(home, "snapshots", owner);
  if (existsSync(own)) return own;
  const projects = join(home, "snapshots/projects");
  return namesIn(projects)
    .map((name) => join(projects, name))
    .find((folder) => existsSync(join(folder, "owners", owner)));
}

/** The store for a folder, which is given as a real path. All of a repository's folders and worktrees have the same. */
export function projectStore(home: string, folder: string): string {
  return join(
    home,
    "snapshots/projects",
    sha1(findGitLayout(folder)?.commonDirectory ?? join(folder, ".git")).slice(0, 16),
  );
}

/** Lets a fork hold all the snapshots that its original holds. */
export function shareSnapshots(home: string, original: string, fork: string): void {
  const folder = snapshotStoreOf(home, original);
  if (folder === join(home, "snapshots", original)) cpSync(folder, join(home, "snapshots", fork), { recursive: true });
  else if (folder) appendFileSync(join(folder, "owners", fork), `\n${heldBy(folder, original).join("\n")}`);
}

/** Gives up the snapshots of a run or a session at once, and resolves when those that no other holds are deleted. */
export async function deleteSnapshots(home: string, owner: string): Promise<void> {
  const folder = snapshotStoreOf(home, owner);
  if (folder === undefined) return;
  if (folder === join(home, "snapshots", owner)) return rmSync(folder, { recursive: true, force: true });
  const released = heldBy(folder, owner);
  rmSync(join(folder, "owners", owner), { force: true });
  const held = heldByAll(folder);
  if (released.every((id) => held.has(id))) return;
  await withLock(folder, "prune", () => prune(new ObjectStore(folder))).catch(failedTo(`prune ${folder}`));
}

/**
 * Any number of processes may `use` a store at once, and one may `prune` it while none does. Each puts up a file before
 * it looks for the others', so of two that come together at least one steps back.
 */
export async function withLock<T>(folder: string, kind: "use" | "prune", work: () => Promise<T>): Promise<T> {
  const locks = join(folder, "locks");
  const own = `${kind}-${process.pid}-${randomUUID()}`;
  const isRival = (name: string): boolean =>
    name !== own && (kind === "prune" || name.startsWith("prune")) && isLive(locks, name);
  const deadline = Date.now() + MAX_LOCK_WAIT_MS;
  while (Date.now() < deadline) {
    writeFileSync(join(locks, own), "");
    try {
      if (!namesIn(locks).some(isRival)) return await work();
    } finally {
      rmSync(join(locks, own), { force: true });
    }
    await setTimeout(20 + 80 * Math.random());
  }
  throw new SnapshotError(`Another process has kept ${folder} busy for ten minutes. Its number is in ${locks}.`);
}

function isLive(locks: string, name: string): boolean {
  if ((statAt(join(locks, name))?.mtimeMs ?? 0) < Date.now() - STALE_LOCK_MS) return false;
  return isRunning(Number(name.split("-")[1]));
}

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}

/** Packs what is held anew, and deletes the rest. */
async function prune(store: ObjectStore): Promise<void> {
  const held = heldByAll(store.folder);
  const remove = (part: string, keeps: (name: string) => boolean): void => {
    for (const name of namesIn(join(store.folder, part))) {
      if (!keeps(name)) rmSync(join(store.folder, part, name), { recursive: true, force: true });
    }
  };
  // A pack that is still a link into a repository takes no room, and would take much if it were packed again.
  const isShared = (name: string): boolean =>
    name.endsWith(".pack") && lstatSync(join(store.folder, "objects/pack", name)).nlink > 1;
  const shared = held.size > 0 ? namesIn(join(store.folder, "objects/pack")).filter(isShared) : [];
  const objects = [...held].filter((id) => /^[0-9a-f]{40}$/.test(id));
  const flags = shared.map((name) => `--keep-pack=${name}`);
  const packed = await store.pack(join(store.folder, "objects"), objects, [], flags);
  const packs = new Set([...shared, `pack-${packed}.pack`]);

  // A scan is named for its snapshot, and stands for objects that are about to go unless that is held.
  remove("scans", (name) => held.has(name.slice(-40)));
  remove("objects", (name) => name === "pack");
  remove("objects/pack", (name) => packs.has(name.replace(/\.\w+$/, ".pack")));
  remove("large", (name) => held.has(name.replace(/\.clone$/, "")));
  remove("scratch", () => false);
}

function heldBy(folder: string, owner: string): string[] {
  return textAt(join(folder, "owners", owner))
    .split("\n")
    .filter(Boolean);
}

function heldByAll(folder: string): Set<string> {
  return new Set(namesIn(join(folder, "owners")).flatMap((owner) => heldBy(folder, owner)));
}

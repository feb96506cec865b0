// The files that a run has taken out of its workspace or kept out of it, and of which it may hold the only copy.
import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { lstat, readdir, readlink } from "node:fs/promises";
import { basename, join, relative } from "node:path";
import { pipeline } from "node:stream/promises";
import { codeOf } from "@attractor/agent/internal";
import type { StoppedRun } from "./rewind.js";

/**
 * What `protect` took out of the workspace, and the ignored files of merged branches, as absolute paths in the run
 * folder. One that has been copied to its place in the workspace is not among them.
 */
export async function filesSetAside(runDir: string, workspace: string): Promise<string[]> {
  const found: string[] = [];
  for (const folder of await setAsideFolders(runDir)) {
    for (const file of await filesBelow(folder)) {
      const [own, theirs] = await Promise.all([file, join(workspace, relative(folder, file))].map(contentHash));
      if (own === undefined || own !== theirs) found.push(file);
    }
  }
  return found;
}

/** The edits of others that the run's forced fork, undo or redo has replaced, and that have not come back. */
export async function editsOverwritten({ history, snapshots }: StoppedRun): Promise<string[]> {
  const own = history.rewinds.flatMap(({ files, interval }) => (files ? { ...files, ...interval } : []));
  const lost = new Set<string>();
  for (const { overwritten, before } of own.filter(({ overwritten }) => overwritten.length > 0)) {
    let gone = overwritten;
    for (const later of [own.at(-1)?.after ?? before, await snapshots.take()]) {
      const replaced = (await snapshots.changes(before, later)).filter(({ kind }) => kind !== "added");
      const paths = new Set(replaced.map(({ path }) => path));
      gone = gone.filter((path) => paths.has(path));
    }
    for (const path of gone) lost.add(path);
  }
  return [...lost];
}

/** Each stands for the top of a workspace. A child run's attempts lie inside the one that started it. */
async function setAsideFolders(folder: string): Promise<string[]> {
  const isAttempt = /^attempt-\d+$/.test(basename(folder));
  const found: string[][] = [];
  for (const entry of await entriesOf(folder)) {
    const path = join(folder, entry.name);
    if (!entry.isDirectory()) continue;
    if (isAttempt && entry.name === "reverted") found.push([path]);
    else if (isAttempt && entry.name === "ignored") found.push((await readdir(path)).map((name) => join(path, name)));
    else found.push(await setAsideFolders(path));
  }
  return found.flat();
}

async function filesBelow(folder: string): Promise<string[]> {
  const found: string[][] = [];
  for (const entry of await entriesOf(folder)) {
    const path = join(folder, entry.name);
    found.push(entry.isDirectory() ? await filesBelow(path) : [path]);
  }
  return found.flat();
}

function entriesOf(folder: string) {
  return readdir(folder, { withFileTypes: true }).catch((error: unknown) => {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return [];
    throw error;
  });
}

/** Nothing for what is missing, cannot be read, or is neither a file nor a link. */
export async function contentHash(path: string): Promise<string | undefined> {
  try {
    const stats = await lstat(path);
    if (!stats.isFile()) return `link ${await readlink(path)}`;
    const hash = createHash("sha256");
    await pipeline(createReadStream(path), hash);
    return hash.digest("hex");
  } catch (error) {
    if (codeOf(error) === undefined) throw error;
    return undefined;
  }
}

import { spawn } from "node:child_process";
import { chmodSync, lstatSync, readdirSync, readlinkSync, type Stats } from "node:fs";
import { rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { codeOf, fromRaw, isRemade, onDisk, toRaw } from "@attractor/agent/internal";

// The entries of a folder, whatever bytes their names have.

/** A path as the file functions take it. As in snapshots, a byte that is not UTF-8 is half a surrogate pair in ours. */
export function bytesOf(path: string): string | Buffer {
  return onDisk(toRaw(path));
}

/** What is at a path, without following a link there. */
export function entryAt(path: string): Stats | undefined {
  try {
    return lstatSync(bytesOf(path), { throwIfNoEntry: false });
  } catch (error) {
    if (codeOf(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

/** What is in a folder, if there is one. */
export function namesIn(folder: string): string[] {
  return entryAt(folder)?.isDirectory() ? readdirSync(bytesOf(folder), "latin1").map(fromRaw) : [];
}

export function linkTextAt(link: string): string {
  return fromRaw(readlinkSync(bytesOf(link), "latin1"));
}

/** Removes a file or a tree, even one with folders that may not be written, as Go's module cache has. */
export async function removeTree(path: string): Promise<void> {
  const remove = (): Promise<void> => rm(bytesOf(path), { recursive: true, force: true, maxRetries: 3 });
  const unlock = (folder: string): void => {
    if (!entryAt(folder)?.isDirectory()) return;
    chmodSync(bytesOf(folder), 0o700);
    for (const name of namesIn(folder)) unlock(join(folder, name));
  };
  if (!entryAt(path)) return;
  await remove().catch((error: unknown) => {
    if (codeOf(error) !== "EACCES") throw error;
    unlock(path);
    return remove();
  });
}

/** Runs one of the system's programs, where it is only a faster way to do something. */
export function succeeds(program: string, args: readonly string[], signal?: AbortSignal): Promise<boolean> {
  return new Promise((resolve) => {
    const child = spawn(program, args, { env: { PATH: process.env.PATH }, stdio: "ignore", signal });
    // One that could not start, or was stopped, is closed too.
    child.on("error", () => undefined).on("close", (status) => resolve(status === 0));
  });
}

/** The files at or below a path of a copy that were written after a time, but for dependencies, caches and git's own. */
export function writtenSince(top: string, path: string, sinceMs: number): string[] {
  const stats = entryAt(join(top, path));
  if (!stats || basename(path) === ".git" || isRemade(join(top, path), stats.isDirectory())) return [];
  if (!stats.isDirectory()) return stats.isFile() && stats.ctimeMs > sinceMs ? [path] : [];
  return namesIn(join(top, path)).flatMap((name) => writtenSince(top, join(path, name), sinceMs));
}

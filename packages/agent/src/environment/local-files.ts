import { closeSync, constants, fstatSync, openSync, read, readFile, readFileSync, type Stats, statSync } from "node:fs";
import { access, mkdir, open, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import type { FileInfo } from "./execution-environment.js";
import { codeOf, ifMissing } from "./system-error.js";

/** Up to this size, a trip to the thread pool costs more than the read. */
const SMALL_FILE_BYTES = 1024 * 1024;

export function fileInfoAt(path: string): FileInfo | undefined {
  const stats = statAt(path);
  if (!stats) return undefined;
  const kind = stats.isFile() ? "file" : stats.isDirectory() ? "directory" : "other";
  return { kind, size: stats.size, mode: stats.mode & 0o7777 };
}

export function statAt(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch (error) {
    return ifMissing(error);
  }
}

/** The text of a settings file. Like git, we pass over one that is missing or that we may not read. */
export function textAt(path: string): string {
  try {
    return statAt(path)?.isFile() ? readFileSync(path, "utf8") : "";
  } catch (error) {
    if (codeOf(error) === "EACCES") return "";
    throw error;
  }
}

/** Reads a regular file. A pipe or a device is refused, as reading one may never end. */
export async function readBytesAt(path: string, range?: { start: number; end: number }): Promise<Buffer> {
  const descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) throw new Error(`${path} is not a regular file.`);
    if (!range)
      return stats.size <= SMALL_FILE_BYTES ? readFileSync(descriptor) : await promisify(readFile)(descriptor);
    const length = range.end - range.start;
    const { buffer, bytesRead } = await promisify(read)(descriptor, Buffer.allocUnsafe(length), 0, length, range.start);
    return buffer.subarray(0, bytesRead);
  } finally {
    closeSync(descriptor);
  }
}

/** Saves a file at a resolved path. A crash or a full disk leaves the old content whole, where a rename can be used. */
export async function saveFile(path: string, content: string | Uint8Array, mode?: number): Promise<void> {
  const old = statAt(path);
  if (old && !old.isFile()) throw new Error(`${path} is ${old.isDirectory() ? "a directory" : "not a regular file"}.`);
  // A rename would replace a read-only file without complaint.
  if (old) await access(path, constants.W_OK);
  else await mkdir(dirname(path), { recursive: true });

  // A rename would part the file from its other hard links.
  if (old && old.nlink > 1) return writeFile(path, content);
  try {
    await replaceByRename(path, content, mode ?? (old && old.mode & 0o7777), old);
  } catch (error) {
    // The folder is read-only, the file is someone else's, or it is a mount point.
    if (!old || !["EACCES", "EPERM", "EBUSY", "EROFS"].includes(codeOf(error) ?? "")) throw error;
    await writeFile(path, content);
  }
}

async function replaceByRename(
  path: string,
  content: string | Uint8Array,
  mode: number | undefined,
  owner: { uid: number; gid: number } | undefined,
): Promise<void> {
  const temporary = join(dirname(path), `.attractor-${crypto.randomUUID()}.tmp`);
  const file = await open(temporary, "wx", mode === undefined ? 0o666 : 0o600);
  try {
    await file.writeFile(content);
    if (owner) await file.chown(owner.uid, owner.gid);
    if (mode !== undefined) await file.chmod(mode);
    await file.datasync();
    await rename(temporary, path);
  } catch (error) {
    await rm(temporary, { force: true });
    throw error;
  } finally {
    await file.close();
  }
}

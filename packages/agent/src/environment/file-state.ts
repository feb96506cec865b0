import { createHash } from "node:crypto";
import { type DecodedFile, decodeFile, isBinary } from "../text/file-encoding.js";
import type { ExecutionEnvironment } from "./execution-environment.js";
import { shownFrom } from "./paths.js";

/** The largest file that is held in memory whole, and so the largest that can be edited. */
export const MAX_LOADED_BYTES = 32 * 1024 * 1024;

/** Where files are edited, and the version of each that the model last saw, by its real path. */
export interface EditContext {
  readonly environment: ExecutionEnvironment;
  readonly fileVersions: ReadonlyMap<string, string>;
}

/** What is at a path now. */
export interface FileState {
  realPath: string;
  /** The real path as the model is shown it. */
  name: string;
  /** Undefined if there is no file. */
  content?: { bytes: Uint8Array; mode?: number };
}

export function versionOf(bytes: Uint8Array): string {
  return createHash("sha256").update(bytes).digest("base64url").slice(0, 22);
}

export async function loadFile(environment: ExecutionEnvironment, path: string): Promise<FileState> {
  const realPath = await environment.realPath(path);
  const name = shownFrom(environment.workingDirectory, realPath);
  const info = await environment.fileInfo(realPath);
  if (!info) return { realPath, name };
  if (info.kind !== "file") throw new Error(`${path} is ${info.kind === "directory" ? "a directory" : "not a file"}.`);
  if (info.size > MAX_LOADED_BYTES) throw new Error(`${path} is over 32 MB, too large to edit. Use a shell command.`);
  return { realPath, name, content: { bytes: await environment.readBytes(realPath), mode: info.mode } };
}

/** The text of a file that is about to be edited. */
export function textToEdit({ name, content }: FileState): DecodedFile {
  if (!content) throw new Error(`File not found: ${name}`);
  if (isBinary(content.bytes)) throw new Error(`${name} is a binary file, and cannot be edited as text.`);
  return decodeFile(content.bytes);
}

/** The text that stands for a file's content in a diff. */
export function textToShow(bytes: Uint8Array): string {
  return isBinary(bytes) ? `(${bytes.length} bytes of binary data)\n` : decodeFile(bytes).text;
}

/** Whether a file holds something other than what the model last saw in it. */
function isStale({ realPath, content }: FileState, { fileVersions }: EditContext): boolean {
  const seen = fileVersions.get(realPath);
  return content !== undefined && seen !== undefined && seen !== versionOf(content.bytes);
}

/** Refuses to replace or delete a whole file on the strength of an old reading. */
export function assertFresh(file: FileState, context: EditContext): void {
  if (!isStale(file, context)) return;
  throw new Error(
    `${file.name} has changed since you last read it, and that change would be lost. Read it again first.`,
  );
}

/** The version to record after a partial edit. A change that the model has not seen stays unseen. */
export function versionsAfterEdit(file: FileState, bytes: Uint8Array, context: EditContext): Record<string, string> {
  return isStale(file, context) ? {} : { [file.realPath]: versionOf(bytes) };
}

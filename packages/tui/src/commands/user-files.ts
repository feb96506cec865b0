import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, resolve } from "node:path";
import { LocalExecutionEnvironment } from "@attractor/agent";
import type { CommandContext } from "./command.js";

const MAX_BYTES = 2_000_000;

/** A path as the user typed it, with quotes, `@` or `~`, made absolute. */
export function userPath(typed: string, { conversation }: CommandContext): string {
  const path = typed
    .replace(/^@/, "")
    .replace(/^(["'])(.*)\1$/, "$2")
    .replace(/^~(?=\/|$)/, () => homedir());
  return resolve(conversation.session.environment.workingDirectory, path);
}

/** A text file, in any encoding that the agent's tools read, with plain line ends. */
export async function readUserFile(path: string): Promise<string> {
  const files = new LocalExecutionEnvironment();
  const info = await files.fileInfo(path);
  if (info?.kind !== "file") throw new Error(`There is no file ${path}.`);
  if (info.size > MAX_BYTES) throw new Error(`${path} is over 2 MB.`);
  const text = await files.readFile(path);
  if (text.includes("\0")) throw new Error(`${path} is not text.`);
  return text.replace(/\r\n?/g, "\n");
}

/** Writes files, after asking if any exists. False if the user declined. */
export async function writeUserFiles(
  files: ReadonlyMap<string, string>,
  { dialogs }: CommandContext,
): Promise<boolean> {
  const existing = [...files.keys()].filter(existsSync);
  if (existing.length > 0 && !(await dialogs.confirm(`Overwrite ${existing.join(" and ")}?`, "Overwrite")))
    return false;
  for (const [path, text] of files) {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, text);
  }
  return true;
}

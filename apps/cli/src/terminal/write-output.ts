import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { messageOf } from "@attractor/agent/internal";
import { UsageError } from "./errors.js";

interface WriteOptions {
  readonly replace?: boolean;
  readonly makeFolder?: boolean;
  /** What to do if the file exists, as a sentence. */
  readonly remedy?: string;
}

/** Writes a file that the user asked for, or says why it cannot. */
export async function writeOutput(path: string, text: string, options: WriteOptions): Promise<void> {
  const { replace, makeFolder, remedy = "" } = options;
  const refusal = (reason: string, cause: unknown) =>
    new UsageError(`Cannot write ${path}: ${reason}`.trimEnd(), { cause });
  if (makeFolder) {
    await mkdir(dirname(path), { recursive: true }).catch((cause: unknown) => {
      throw refusal(`${messageOf(cause)}.`, cause);
    });
  }
  await writeFile(path, text, { flag: replace ? "w" : "wx" }).catch((cause: NodeJS.ErrnoException) => {
    throw refusal(cause.code === "EEXIST" ? `it exists. ${remedy}` : `${cause.message}.`, cause);
  });
}

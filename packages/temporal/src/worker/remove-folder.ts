import { execFile } from "node:child_process";
import { rm } from "node:fs/promises";
import { promisify } from "node:util";

/** Removes a folder, even if a stage left read-only ones in it, as Go's module cache does. */
export async function removeFolder(folder: string): Promise<void> {
  const remove = (): Promise<void> => rm(folder, { recursive: true, force: true, maxRetries: 3 });
  await remove().catch(() => promisify(execFile)("chmod", ["-R", "u+rwX", folder]).then(remove, remove));
}

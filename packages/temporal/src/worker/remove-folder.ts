import { rm } from "node:fs/promises";
import { execa } from "execa";

/** Removes a folder, even if a stage left read-only ones in it, as Go's module cache does. */
export async function removeFolder(folder: string): Promise<void> {
  const remove = (): Promise<void> => rm(folder, { recursive: true, force: true, maxRetries: 3 });
  await remove().catch(() => execa("chmod", ["-R", "u+rwX", folder], { reject: false }).then(remove));
}

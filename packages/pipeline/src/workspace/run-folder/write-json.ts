import { renameSync, writeFileSync } from "node:fs";

export function asJson(value: unknown): string {
  return `${JSON.stringify(value, undefined, 2)}\n`;
}

/** Replaces a file so that a reader sees the old content or the new, never a part. */
export function writeJson(path: string, value: unknown): void {
  writeFileSync(`${path}.new`, asJson(value), { mode: 0o600 });
  renameSync(`${path}.new`, path);
}

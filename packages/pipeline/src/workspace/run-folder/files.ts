import { createHash } from "node:crypto";
import { renameSync, writeFileSync } from "node:fs";

const MAX_BYTES = 120;

export function shortHash(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 16);
}

/** A name for any id that stays inside its folder, is like no other id's, and has no dot, unlike our own files. */
export function fileName(id: string): string {
  const name = id.replace(/[^\p{L}\p{N}_ -]/gu, (character) =>
    Buffer.from(character).toString("hex").replace(/../g, "%$&"),
  );
  return name !== "" && Buffer.byteLength(name) <= MAX_BYTES
    ? name
    : `${[...name].slice(0, 24).join("")}%${shortHash(id)}`;
}

export function asJson(value: unknown): string {
  return `${JSON.stringify(value, undefined, 2)}\n`;
}

/** Replaces a file so that a reader sees the old content or the new, never a part. */
export function writeJson(path: string, value: unknown): void {
  writeFileSync(`${path}.new`, asJson(value), { mode: 0o600 });
  renameSync(`${path}.new`, path);
}

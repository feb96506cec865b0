import { readFileSync, statSync } from "node:fs";
import { decodeText } from "@attractor/pipeline/internal/values";
import { SettingsError } from "../sections/setting.js";

const MAX_BYTES = 1_000_000;

/** The text of a file of the user's. Undefined if there is no such file. */
export function readText(file: string): string | undefined {
  try {
    const stats = statSync(file);
    // A link in a cloned repository may lead to a device that never ends.
    if (!stats.isFile()) throw new Error("it is not a file");
    if (stats.size > MAX_BYTES) throw new Error("it is larger than 1 MB");
    return decodeText(readFileSync(file));
  } catch (cause) {
    if (!(cause instanceof Error)) throw cause;
    const code = "code" in cause ? cause.code : undefined;
    if (code === "ENOENT" || code === "ENOTDIR") return undefined;
    throw new SettingsError(`Cannot read ${file}: ${code === "EACCES" ? "permission denied" : cause.message}.`, {
      cause,
    });
  }
}

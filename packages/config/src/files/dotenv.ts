import { accessSync, constants, statSync } from "node:fs";
import { join } from "node:path";
import { parse } from "dotenv";
import { readText } from "./read-text.js";

/** A variable's value, and where it was found. */
export interface FoundVariable {
  readonly value: string;
  readonly origin: string;
}

/** The variables of a folder's `.env` that are not blank. */
export function readDotenv(folder: string): Map<string, FoundVariable> {
  const origin = join(folder, ".env");
  const text = isReadableFile(origin) ? (readText(origin) ?? "") : "";
  // Editors and chat programs curl quotes, and pages give no-break spaces. No key or address holds either.
  const plain = text
    .replace(/[“”]/g, '"')
    .replace(/[‘’]/g, "'")
    .replace(/\u00A0/g, " ")
    .replace(/[\u200B\uFEFF]/g, "");
  const written = Object.entries(parse(plain)).filter(([, value]) => value.trim() !== "");
  return new Map(written.map(([name, value]) => [name, { value, origin }]));
}

/** `.env` is also a usual name for a Python environment, and may be another user's file. Neither is a mistake. */
function isReadableFile(path: string): boolean {
  try {
    accessSync(path, constants.R_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

import type { Config } from "../config.js";
import { errorFor } from "../loading/check-settings.js";
import { valueAt } from "../loading/entries.js";
import { readText } from "../loading/read-text.js";

/** The text of the file that the setting at `path` names, if it is set. It throws if there is no such file. */
export function readNamedFile({ settings, entries }: Config, path: readonly string[]): string | undefined {
  const file = valueAt(settings, path);
  if (typeof file !== "string") return undefined;
  const text = readText(file);
  if (text !== undefined) return text;
  throw errorFor([{ path, complaint: `names ${file}, which does not exist` }], entries);
}

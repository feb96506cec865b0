import type { Config } from "./config.js";
import { readText } from "./files/read-text.js";
import { errorFor } from "./layers/check-settings.js";
import { valueAt } from "./layers/entries.js";

/** Replaces each `${NAME}` in the value at `path`, which is how a secret stays out of the file. */
export function expand(text: string, { variables, entries }: Config, path: readonly string[]): string {
  return text.replace(/\$\{(\w+)(?::-([^}]*))?\}/g, (_reference, name: string, fallback: string | undefined) => {
    const value = variables.get(name)?.value ?? fallback;
    if (value !== undefined) return value;
    throw errorFor([{ path, complaint: `needs the variable ${name}. Set it in the environment or in .env` }], entries);
  });
}

export function expandAll(
  table: Readonly<Record<string, string>>,
  config: Config,
  path: readonly string[],
): Record<string, string> {
  return Object.fromEntries(Object.entries(table).map(([key, text]) => [key, expand(text, config, [...path, key])]));
}

/** The text of the file that the setting at `path` names, if it is set. It throws if there is no such file. */
export function readNamedFile({ settings, entries }: Config, path: readonly string[]): string | undefined {
  const file = valueAt(settings, path);
  if (typeof file !== "string") return undefined;
  const text = readText(file);
  if (text !== undefined) return text;
  throw errorFor([{ path, complaint: `names ${file}, which does not exist` }], entries);
}

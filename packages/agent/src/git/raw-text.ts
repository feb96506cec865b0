/**
 * A file name as git prints it, one character for each byte, so that names which are not UTF-8 survive.
 * All text that goes to or comes from git is in this form.
 */
export type RawText = string;

export const toRaw = (text: string): RawText => Buffer.from(text).toString("latin1");
export const fromRaw = (raw: RawText): string => Buffer.from(raw, "latin1").toString();
export const records = (output: RawText): RawText[] => output.split("\0").slice(0, -1);
export const asInput = (items: RawText[]): RawText => items.map((item) => `${item}\0`).join("");

/** The folders that lead to a file, outermost first. */
export function foldersAbove(name: RawText): RawText[] {
  return [...name.matchAll(/\//g)].map(({ index }) => name.slice(0, index));
}

import { stripVTControlCharacters } from "node:util";

/** Control characters other than tab and line feed, and the marks that reorder text. */
const UNSAFE = /[^\P{Cc}\t\n]|[\u202A-\u202E\u2066-\u2069]/gu;

/**
 * Text from a file, a command or a model, made unable to move the cursor, set the title or pass for other text.
 * Nothing is dropped: each control character is shown as a symbol, so this is safe for a command that awaits approval.
 */
export function harmless(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(UNSAFE, (character) => {
    const code = character.charCodeAt(0);
    return code < 0x20 ? String.fromCharCode(0x2400 + code) : "\uFFFD";
  });
}

/** Like `harmless`, for a program's output: its colours are dropped, not shown as symbols. */
export function harmlessOutput(text: string): string {
  return harmless(stripVTControlCharacters(text));
}

/** Like `harmlessOutput`, on one line. */
export function harmlessLine(text: string): string {
  return harmless(stripVTControlCharacters(text).replace(/\s+/g, " ").trim());
}

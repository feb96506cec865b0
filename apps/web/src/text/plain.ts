/** Marks that reorder text, and control characters other than tab and line feed. */
const UNSEEN = /[\p{Bidi_Control}]|[^\P{Cc}\t\n]/gu;
const COLOUR_CODE = /\p{Cc}\[[\d;?]*[A-Za-z]/gu;

/** Text in which nothing is hidden or out of order, as a command that awaits approval must be. */
export function revealed(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(UNSEEN, "\uFFFD");
}

/** A program's output without its colours, and with only the last state of each line that it wrote over. */
export function plainOutput(text: string): string {
  const lines = text.replace(COLOUR_CODE, "").trimEnd().split("\n");
  return revealed(lines.map((line) => line.split("\r").findLast(Boolean) ?? "").join("\n"));
}

export function sentence(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

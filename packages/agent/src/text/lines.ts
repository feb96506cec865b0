/** Splits a text into lines that keep their endings: LF, CRLF or a lone CR. */
export function splitLines(text: string): string[] {
  return text.match(/[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+/g) ?? [];
}

export function endingOf(line: string): string {
  if (line.endsWith("\r\n")) return "\r\n";
  return line.endsWith("\n") || line.endsWith("\r") ? line.slice(-1) : "";
}

export function withoutEnding(line: string): string {
  return line.slice(0, line.length - endingOf(line).length);
}

/** The ending that most lines have, which new lines are given. */
export function usualEnding(text: string): string {
  if (!text.includes("\r")) return "\n";
  const counts = new Map<string, number>();
  for (const [ending] of text.matchAll(/\r\n|\r|\n/g)) counts.set(ending, (counts.get(ending) ?? 0) + 1);
  return [...counts].reduce((most, next) => (next[1] > most[1] ? next : most))[0];
}

export function withEndings(text: string, ending: string): string {
  return text.replace(/\r\n|\r|\n/g, ending);
}

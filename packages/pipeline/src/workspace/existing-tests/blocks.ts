// Source text is cut up by its indentation, which serves every language here without a parser for each.

const CLOSING = /^\s*([)\]}]|(end|rescue|ensure)\b|\{\s*$)/;

export function linesOf(text: string): string[] {
  return text
    .split("\n")
    .map((line) => line.trimEnd())
    .filter(Boolean);
}

/** The index after the block that a line opens: all that is indented further, and the lines that close it. */
export function endOfBlock(lines: readonly string[], start: number): number {
  const depth = indentOf(lines[start] ?? "");
  const isInside = (line: string): boolean =>
    indentOf(line) > depth || (indentOf(line) === depth && CLOSING.test(line));
  let end = start + 1;
  while (end < lines.length && isInside(lines[end] ?? "")) end++;
  return end;
}

/** The blocks, at any depth, whose first line is chosen. One inside another is not given twice. */
export function blocksOf(text: string, isChosen: (line: string) => boolean): string[] {
  const lines = linesOf(text);
  const blocks: string[] = [];
  for (let at = 0; at < lines.length; at++) {
    if (!isChosen(lines[at] ?? "")) continue;
    const end = endOfBlock(lines, at);
    blocks.push(lines.slice(at, end).join("\n"));
    at = end - 1;
  }
  return blocks;
}

export function indentOf(line: string): number {
  return line.length - line.trimStart().length;
}

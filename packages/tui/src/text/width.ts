import stringWidth from "string-width";

const TAB = "    ";
const PRINTABLE_ASCII = /^[ -~]*$/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: styles are escape sequences
const STYLE = /(\x1b\[\d+m)/;
const SEGMENTED_AT_ONCE = 256;

const segmenter = new Intl.Segmenter();

/** A text's characters as a reader counts them. The segmenter is fed in pieces, since it is slow on long texts. */
export function* graphemes(text: string): Generator<string> {
  if (PRINTABLE_ASCII.test(text)) return yield* text;
  for (let start = 0; start < text.length; ) {
    const end = start + SEGMENTED_AT_ONCE;
    const piece = text.slice(start, (text.codePointAt(end - 1) ?? 0) > 0xffff ? end + 1 : end);
    const clusters = Array.from(segmenter.segment(piece), ({ segment }) => segment);
    if (clusters.length > 1 && start + piece.length < text.length) clusters.pop();
    for (const cluster of clusters) {
      yield cluster;
      start += cluster.length;
    }
  }
}

/** The columns that one line takes. Everything that measures text does it here. */
export function widthOf(text: string): number {
  return PRINTABLE_ASCII.test(text) ? text.length : stringWidth(expandTabs(text));
}

export function expandTabs(text: string): string {
  return text.replaceAll("\t", TAB);
}

/** A line's characters and styles, one by one. A style has no width. */
function* cellsOf(line: string): Generator<{ text: string; width: number }> {
  for (const [index, part] of expandTabs(line).split(STYLE).entries()) {
    if (index % 2 === 1) yield { text: part, width: 0 };
    else for (const text of graphemes(part)) yield { text, width: widthOf(text) };
  }
}

/** A painted line, cut to a width with an ellipsis. */
export function clip(line: string, width: number): string {
  let fitting = "";
  let whole = "";
  let used = 0;
  for (const cell of cellsOf(line)) {
    used += cell.width;
    if (used > width) return width < 1 ? "" : (carryStyles([`${fitting}…`])[0] ?? "");
    whole += cell.text;
    if (used < width) fitting = whole;
  }
  return whole;
}

/** A painted line as rows of a width. A character that is wider than that gets a row to itself. */
export function wrap(line: string, width: number, at: "words" | "characters" = "words"): string[] {
  const rows: string[] = [];
  let row = "";
  let used = 0;
  let gap: { index: number; used: number } | undefined;
  for (const cell of cellsOf(line)) {
    const isGap = at === "words" && cell.text === " ";
    const overflows = (): boolean => used > 0 && cell.width > 0 && used + cell.width > width;
    const endsRow = isGap && overflows();
    while (overflows()) {
      const cut = gap && !isGap ? gap : { index: row.length, used };
      rows.push(at === "words" ? row.slice(0, cut.index).trimEnd() : row);
      row = row.slice(cut.index);
      used -= cut.used;
      gap = undefined;
    }
    if (endsRow) continue;
    row += cell.text;
    used += cell.width;
    if (isGap && row.trim() !== "") gap = { index: row.length, used };
  }
  return carryStyles([...rows, row]);
}

/** Wraps a line after a prefix. Later rows get `hang`, which is blank by default. Both give way in a narrow window. */
export function hang(prefix: string, line: string, width: number, options: HangOptions = {}): string[] {
  const indent = widthOf(prefix);
  if (width - indent < 4) return wrap(prefix + line, width, options.at);
  const later = options.hang ?? " ".repeat(indent);
  return wrap(line, width - indent, options.at).map((row, index) => (index === 0 ? prefix : later) + row);
}

interface HangOptions {
  readonly hang?: string;
  readonly at?: "words" | "characters";
}

export function padEnd(text: string, width: number): string {
  return text + " ".repeat(Math.max(0, width - widthOf(text)));
}

/** Ends the open styles at the end of each row, and begins them again on the next, so that each row stands alone. */
function carryStyles(rows: readonly string[]): string[] {
  let open: number[] = [];
  const sequences = (codes: number[]): string => codes.map((code) => `\x1b[${code}m`).join("");
  return rows.map((row) => {
    const before = sequences(open);
    for (const style of row.split(STYLE).filter((_, index) => index % 2 === 1)) {
      const code = Number(style.slice(2, -1));
      open = closerOf(code) === undefined ? open.filter((other) => closerOf(other) !== code) : [...open, code];
    }
    return before + row + sequences(open.flatMap((code) => closerOf(code) ?? []));
  });
}

function closerOf(code: number): number | undefined {
  if (code >= 30 && code <= 37) return 39;
  return code < 10 ? Math.max(22, code + 20) : undefined;
}

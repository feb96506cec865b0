/** A private key is looked for after this, in PEM, OpenSSH, PGP and SSH2 form alike. */
const KEY_OPENING = Buffer.from("BEGIN ");

const HEADER = /^BEGIN [A-Z\d ]{0,30}PRIVATE KEY/;
const UNFINISHED_HEADER = /^BEGIN [A-Z\d ]{0,40}$/;
const HEADER_BYTES = 48;
const FOOTER = /END [A-Z\d ]{0,30}PRIVATE KEY/;
/** Room for an RSA key of 16,384 bits with a file's name before each line. */
const MAX_KEY_BYTES = 32_000;

/** It starts neither with the `+` of a diff nor with the `n` of an escaped line end. */
const BASE64_RUN = /(?<!\\)[A-Za-z\d/][A-Za-z\d+/]*={0,2}/g;
/** The shortest run that is taken for a line of a key among other text, and on a line of its own. */
const FULL_LINE = 40;
const BARE_LINE = 16;

export interface KeyLines {
  /** `from` is where the header of the line's key begins. */
  readonly lines: { readonly from: number; readonly start: number; readonly end: number }[];
  /** Where a key begins that may go on after the text. Else the text's length. */
  readonly unfinishedAt: number;
}

/**
 * The lines of the private keys in a text, without what stands around them: line numbers, quotes or a diff's signs.
 * Code that only names a key's header has no such lines.
 */
export function privateKeyLines(text: Buffer): KeyLines {
  const lines: KeyLines["lines"] = [];
  let unfinishedAt =
    text.length - (/B(?:E(?:G(?:IN?)?)?)?$/.exec(text.subarray(-5).toString("latin1"))?.[0].length ?? 0);
  for (let at = text.indexOf(KEY_OPENING); at !== -1; at = text.indexOf(KEY_OPENING, at + 1)) {
    const head = text.toString("latin1", at, at + HEADER_BYTES);
    if (!HEADER.test(head)) {
      if (UNFINISHED_HEADER.test(head)) unfinishedAt = Math.min(unfinishedAt, at);
      continue;
    }
    const rest = text.toString("latin1", at, at + MAX_KEY_BYTES);
    const footer = rest.search(FOOTER);
    const body = footer === -1 ? rest : rest.slice(0, footer);
    if (footer === -1 && rest.length < MAX_KEY_BYTES) unfinishedAt = Math.min(unfinishedAt, at);
    for (const { index, 0: run } of linesOf(body, footer !== -1))
      lines.push({ from: at, start: at + index, end: at + index + run.length });
    if (footer !== -1) at += footer;
  }
  return { lines, unfinishedAt };
}

function linesOf(body: string, isClosed: boolean): RegExpExecArray[] {
  const runs = [...body.matchAll(BASE64_RUN)];
  const standsAlone = ({ index, 0: run }: RegExpExecArray): boolean =>
    /\n[ +-]?$/.test(body.slice(Math.max(0, index - 2), index)) && /^[\r\n]?$/.test(body.charAt(index + run.length));
  const full = runs.filter(
    (run) => run[0].length >= (standsAlone(run) ? BARE_LINE : FULL_LINE) && /[A-Z]/.test(run[0]),
  );
  const lastFull = full.at(-1);
  if (!lastFull || !isClosed) return full;
  // The last line is a short one. A line's number or its file's name is followed by a bar, a colon or a dot.
  const isLine = ({ index, 0: run }: RegExpExecArray): boolean =>
    index > lastFull.index && run.length >= 4 && /^(?:[\r\n\\"']| -)/.test(body.slice(index + run.length));
  return [...full, ...runs.filter(isLine).slice(0, 1)];
}

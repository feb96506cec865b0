import { isUtf8 } from "node:buffer";

/** A file name as git prints it, one character for each byte, so that names which are not UTF-8 survive. */
export type RawText = string;

const NOT_ASCII = /[\x80-\uffff]/;
/** As in Python, a byte of a name that is not UTF-8 is shown as half a surrogate pair, which no real text holds. */
const ESCAPE = 0xdc00;

export function toRaw(text: string): RawText {
  return text.replace(/[^\0-\x7f]/gu, (character) =>
    /[\udc80-\udcff]/u.test(character)
      ? String.fromCharCode(character.charCodeAt(0) - ESCAPE)
      : Buffer.from(character).toString("latin1"),
  );
}

/** A name as text, from which `toRaw` gets the same bytes back. */
export function fromRaw(raw: RawText): string {
  return raw.replace(/[\x80-\xff]+/g, (run) => {
    const bytes = Buffer.from(run, "latin1");
    return isUtf8(bytes) ? bytes.toString() : [...bytes].map((byte) => String.fromCharCode(ESCAPE + byte)).join("");
  });
}

/** Whether a name can be given to another program, which Node does in UTF-8. */
export function isText(raw: RawText): boolean {
  return !NOT_ASCII.test(raw) || isUtf8(Buffer.from(raw, "latin1"));
}

/** A path in the form in which Node's file functions take any bytes. */
export function onDisk(raw: RawText): string | Buffer {
  return NOT_ASCII.test(raw) ? Buffer.from(raw, "latin1") : raw;
}

/** The folders that lead to a file, outermost first. */
export function foldersAbove(path: RawText): RawText[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

import { isUtf8 } from "node:buffer";
import { usualEnding, withEndings } from "./lines.js";

/** How a file stores its text. Any single-byte or legacy encoding is handled as `latin1`, which keeps every byte. */
interface FileEncoding {
  name: "utf8" | "utf16le" | "utf16be" | "latin1";
  /** The byte order mark, or no bytes. */
  mark: Uint8Array;
}

/** A file's text, from which `encodeFile` makes exactly the bytes that it came from. */
export interface DecodedFile {
  text: string;
  encoding: FileEncoding;
}

const PLAIN_UTF8: FileEncoding = { name: "utf8", mark: new Uint8Array() };

const MARKED: FileEncoding[] = [
  { name: "utf8", mark: Uint8Array.of(0xef, 0xbb, 0xbf) },
  { name: "utf16le", mark: Uint8Array.of(0xff, 0xfe) },
  { name: "utf16be", mark: Uint8Array.of(0xfe, 0xff) },
];

const SAMPLE_BYTES = 8192;
/** In UTF-8 with a few stray bytes, each stands in the text as a lone surrogate, which no valid text holds. */
const STRAY_BYTE_BASE = 0xdc00;
const STRAY_BYTE = /([\udc80-\udcff])/u;
const SEQUENCE_OR_BYTE = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g;

/** The encoding that the start of a file announces, by a mark or by the zero bytes of UTF-16. */
export function announcedEncoding(bytes: Uint8Array): FileEncoding | undefined {
  const marked = MARKED.find(({ mark }) => mark.every((byte, index) => bytes[index] === byte));
  if (marked) return marked;
  const start = bytes.subarray(0, 64);
  if (start.length < 4) return undefined;
  const isText = (byte: number): boolean => byte >= 0x20 || byte === 0x09 || byte === 0x0a || byte === 0x0d;
  const hasZerosAt = (parity: number): boolean =>
    start.every((byte, index) => (index % 2 === parity ? byte === 0 : isText(byte)));
  if (hasZerosAt(1)) return { ...PLAIN_UTF8, name: "utf16le" };
  return hasZerosAt(0) ? { ...PLAIN_UTF8, name: "utf16be" } : undefined;
}

export function isBinary(bytes: Uint8Array): boolean {
  return bytes.subarray(0, SAMPLE_BYTES).includes(0) && !announcedEncoding(bytes)?.name.startsWith("utf16");
}

/** Decodes any bytes without loss. */
export function decodeFile(bytes: Uint8Array): DecodedFile {
  const encoding = announcedEncoding(bytes) ?? PLAIN_UTF8;
  const all = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const body = all.subarray(encoding.mark.length);
  if (encoding.name !== "utf8" && body.length % 2 === 0) {
    return { text: (encoding.name === "utf16be" ? Buffer.from(body).swap16() : body).toString("utf16le"), encoding };
  }
  if (isUtf8(body) && encoding.name === "utf8") return { text: body.toString(), encoding };

  let balance = 0;
  const text = body.toString("latin1").replace(SEQUENCE_OR_BYTE, (found) => {
    const sequence = Buffer.from(found, "latin1");
    const valid = isUtf8(sequence);
    balance += valid ? 1 : -1;
    return valid ? sequence.toString() : String.fromCharCode(...[...sequence].map((byte) => STRAY_BYTE_BASE + byte));
  });
  if (encoding.name === "utf8" && (balance >= 0 || encoding.mark.length > 0)) return { text, encoding };
  return { text: all.toString("latin1"), encoding: { ...PLAIN_UTF8, name: "latin1" } };
}

/** The first character of a text that an encoding cannot hold. */
function unencodable(text: string, encoding: FileEncoding): string | undefined {
  return encoding.name === "latin1" ? /[\u{100}-\u{10ffff}]/u.exec(text)?.[0] : undefined;
}

export function encodeFile({ text, encoding }: DecodedFile, path: string): Uint8Array {
  const character = unencodable(text, encoding);
  if (character) {
    throw new Error(
      `${path} is not UTF-8, and "${character}" cannot be written in its encoding. Nothing was changed. ` +
        "Use an ASCII escape for that character, or convert the file with iconv first.",
    );
  }
  return Buffer.concat([encoding.mark, encodeText(text, encoding.name)]);
}

function encodeText(text: string, name: FileEncoding["name"]): Uint8Array {
  if (name === "utf16be") return Buffer.from(text, "utf16le").swap16();
  if (name !== "utf8" || text.isWellFormed()) return Buffer.from(text, name);
  const parts = text.split(STRAY_BYTE);
  return Buffer.concat(
    parts.map((part, index) => (index % 2 ? Uint8Array.of(part.charCodeAt(0) - STRAY_BYTE_BASE) : Buffer.from(part))),
  );
}

/** A file's new content in the encoding and line endings of its old, and what the model should be told about that. */
export function replaceWhole(oldBytes: Uint8Array | undefined, content: string): DecodedFile & { remarks: string[] } {
  const old = oldBytes && !isBinary(oldBytes) ? decodeFile(oldBytes) : undefined;
  const remarks: string[] = [];
  let text = content.toWellFormed();
  let encoding = old?.encoding ?? PLAIN_UTF8;
  if (encoding.mark.length > 0) text = text.replace(/^\ufeff/, "");
  if (old && usualEnding(old.text) === "\r\n" && !text.includes("\r")) {
    text = withEndings(text, "\r\n");
    remarks.push("Its CRLF line endings were kept.");
  }
  if (unencodable(text, encoding)) {
    encoding = PLAIN_UTF8;
    remarks.push("Its old encoding could not hold the text, so it is now UTF-8.");
  }
  return { text, encoding, remarks };
}

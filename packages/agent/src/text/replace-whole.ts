import { type DecodedFile, decodeFile, isBinary, PLAIN_UTF8, unencodable } from "./file-encoding.js";
import { usualEnding, withEndings } from "./lines.js";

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

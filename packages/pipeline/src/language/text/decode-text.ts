const REMEDY = "Save it as UTF-8";

/** A file's bytes are not text in an encoding that is read. The message is a clause, with the remedy. */
export class EncodingError extends Error {
  override readonly name = "EncodingError";
}

/** Reads a file that a person wrote: as UTF-8, or as UTF-16 if its byte order mark says so. Its lines end in "\n". */
export function decodeText(bytes: Uint8Array): string {
  const encoding = { "255,254": "UTF-16LE", "254,255": "UTF-16BE" }[bytes.subarray(0, 2).join()] ?? "UTF-8";
  const text = normalizeText(decode(bytes, encoding));
  if (!text.includes("\0")) return text;
  throw new EncodingError(`it has zero bytes, so it is binary, UTF-32, or UTF-16 with no byte order mark. ${REMEDY}`);
}

/** Drops a byte order mark, and makes every line end in "\n". */
export function normalizeText(text: string): string {
  return text.replace(/^\uFEFF+/, "").replace(/\r{1,2}\n|\r/g, "\n");
}

function decode(bytes: Uint8Array, encoding: string): string {
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch (cause) {
    const [before = ""] = normalizeText(new TextDecoder(encoding).decode(bytes)).split("\uFFFD", 1);
    throw new EncodingError(`line ${before.split("\n").length} is not valid ${encoding}. ${REMEDY}`, { cause });
  }
}

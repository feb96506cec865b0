/** What Windows-1252 has at 0x80 to 0x9F. Some releases of Node 20 decode that encoding as Latin-1. */
const WINDOWS_1252 = "€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";

/**
 * Reads a text file however it was saved: UTF-8, UTF-16 or UTF-32 with or without a byte order mark, else
 * Windows-1252. Every line of the result ends in "\n".
 */
export function decodeText(bytes: Uint8Array): string {
  return normalizeText(decode(bytes));
}

/** Drops a byte order mark, and makes every line end in "\n". */
export function normalizeText(text: string): string {
  return text.replace(/^\uFEFF+/, "").replace(/\r{1,2}\n|\r/g, "\n");
}

function decode(bytes: Uint8Array): string {
  const [first, second, third, fourth] = bytes;
  if (bytes.length % 4 === 0) {
    if (first === 0 && second === 0) return decodeUtf32(bytes, false);
    if (third === 0 && fourth === 0) return decodeUtf32(bytes, true);
  }
  const utf16 = detectUtf16(bytes);
  if (utf16) return new TextDecoder(utf16).decode(bytes);

  const text = new TextDecoder().decode(bytes);
  // One damaged character does not make a UTF-8 file Windows-1252, so any sound one beyond ASCII settles it.
  const isUtf8 = !text.includes("\uFFFD") || /[\u0080-\uFFFC]/.test(text) || (first === 0xef && second === 0xbb);
  return isUtf8 ? text : decodeWindows1252(bytes);
}

/** Without a byte order mark, ASCII characters give UTF-16 away: each has a zero byte, always on the same side. */
function detectUtf16(bytes: Uint8Array): "utf-16le" | "utf-16be" | undefined {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "utf-16be";
  const sample = bytes.subarray(0, 4096);
  const zerosAt = (side: number): number => sample.filter((byte, index) => byte === 0 && index % 2 === side).length;
  const [even, odd] = [zerosAt(0), zerosAt(1)];
  if (Math.abs(odd - even) <= sample.length / 16) return undefined;
  return odd > even ? "utf-16le" : "utf-16be";
}

function decodeUtf32(bytes: Uint8Array, littleEndian: boolean): string {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  return Array.from({ length: bytes.length / 4 }, (_, index) => {
    const codePoint = view.getUint32(index * 4, littleEndian);
    return String.fromCodePoint(codePoint > 0x10ffff ? 0xfffd : codePoint);
  }).join("");
}

function decodeWindows1252(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => WINDOWS_1252[byte - 0x80] ?? String.fromCharCode(byte)).join("");
}

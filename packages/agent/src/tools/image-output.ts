import type { ToolOutput } from "./agent-tool.js";

/** In base64 this is 5 MB. A picture that a provider rejects would stay in the history and fail every request. */
const MAX_BYTES = 3_750_000;
const MAX_PIXELS_A_SIDE = 8000;

interface ImageFormat {
  mediaType: string;
  /** Tested on the first bytes, in hexadecimal. */
  signature: RegExp;
  /** The longer side in pixels, or undefined if the file is incomplete. */
  measure(bytes: Buffer): number | undefined;
}

const FORMATS: ImageFormat[] = [
  {
    mediaType: "image/png",
    signature: /^89504e470d0a1a0a/,
    measure: (bytes) =>
      bytes.includes("IEND", 24) ? Math.max(bytes.readUInt32BE(16), bytes.readUInt32BE(20)) : undefined,
  },
  { mediaType: "image/jpeg", signature: /^ffd8ff/, measure: measureJpeg },
  {
    mediaType: "image/gif",
    signature: /^474946383[79]61/,
    measure: (bytes) => (bytes.includes(0x3b, 13) ? Math.max(bytes.readUInt16LE(6), bytes.readUInt16LE(8)) : undefined),
  },
  { mediaType: "image/webp", signature: /^52494646.{8}57454250/, measure: measureWebp },
];

/** The output for a picture, known by its content and not its name, or undefined for any other file. */
export function imageOutput(path: string, content: Uint8Array, size: number): ToolOutput | undefined {
  const bytes = Buffer.from(content.buffer, content.byteOffset, content.length);
  const start = bytes.toString("hex", 0, 12);
  const format = FORMATS.find(({ signature }) => signature.test(start));
  if (!format) return undefined;

  const tooLarge = `${path} is too large to show. Make a copy under 3.75 MB and ${MAX_PIXELS_A_SIDE} pixels a side.`;
  if (size > MAX_BYTES) throw new Error(tooLarge);
  const side = format.measure(bytes);
  if (!side) throw new Error(`${path} is a damaged or incomplete picture.`);
  if (side > MAX_PIXELS_A_SIDE) throw new Error(tooLarge);
  const { mediaType } = format;
  return { output: `${path} (${mediaType}, ${size} bytes)`, image: { data: bytes.toString("base64"), mediaType } };
}

function measureJpeg(bytes: Buffer): number | undefined {
  for (let at = 2; at + 9 <= bytes.length && bytes[at] === 0xff; ) {
    const marker = bytes.readUInt8(at + 1);
    const startsFrame = marker >= 0xc0 && marker <= 0xcf && ![0xc4, 0xc8, 0xcc].includes(marker);
    if (startsFrame) return Math.max(bytes.readUInt16BE(at + 5), bytes.readUInt16BE(at + 7));
    at += marker === 0xff ? 1 : 2 + bytes.readUInt16BE(at + 2);
  }
  return undefined;
}

function measureWebp(bytes: Buffer): number | undefined {
  if (bytes.length < 30 || bytes.length < bytes.readUInt32LE(4) + 8) return undefined;
  const kind = bytes.toString("latin1", 12, 16);
  if (kind === "VP8X") return 1 + Math.max(bytes.readUIntLE(24, 3), bytes.readUIntLE(27, 3));
  if (kind === "VP8L") return 1 + Math.max(bytes.readUInt32LE(21) & 0x3fff, (bytes.readUInt32LE(21) >> 14) & 0x3fff);
  return Math.max(bytes.readUInt16LE(26) & 0x3fff, bytes.readUInt16LE(28) & 0x3fff);
}

// The forms in which everyday programs print a value, and how much a piece of one gives away.

/** What a value that stands in a file or a URL becomes once it is read. */
const READINGS: readonly ((text: string) => string)[] = [
  (text) => text,
  (text) => text.replace(/%([2-7][\dA-F])/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16))),
  // By a shell: in single quotes, in double ones, and bare. Its variables are taken to be empty.
  (text) => text.replace(/'\\''|'"'"'/g, "'"),
  (text) => text.replace(/\\([$`"\\])|\$(?:[A-Za-z_]\w*|\{\w+\}|[1-9@*!])/g, "$1"),
  (text) => text.replace(/\\(.)|'([^']*)'|"|\$(?:[A-Za-z_]\w*|\{\w+\}|[1-9@*!])/g, "$1$2"),
  (text) => text.replace(/\\(["\\/])/g, "$1"),
];

const WRITINGS: readonly ((text: string) => string)[] = [
  (text) => text,
  // JSON: plain, within JSON, and as Python, PHP and Go write it.
  inJson,
  (text) => inJson(inJson(text)),
  (text) => inJson(text).replace(/[^ -~]/g, asUnicodeEscape),
  (text) => inJson(text).replaceAll("/", "\\/"),
  (text) => inJson(text).replace(/[&<>]/g, asUnicodeEscape),
  // URLs: as JavaScript writes them, strictly, as a path, and in a form by most programs and by curl.
  (text) => encodeURIComponent(text),
  inUrl,
  (text) => inUrl(text).replaceAll("%2F", "/"),
  (text) => new URLSearchParams({ "": text }).toString().slice(1),
  (text) => inUrl(text).replaceAll("%20", "+"),
  (text) => inUrl(text).replace(/%../g, (code) => (code === "%20" ? "+" : code.toLowerCase())),
  // Shells: `set -x`, dash and Python's shlex, `export -p`, and `printf %q`.
  (text) => text.replaceAll("'", "'\\''"),
  (text) => text.replaceAll("'", `'"'"'`),
  (text) => text.replace(/[$`"\\]/g, "\\$&"),
  (text) => text.replace(/[ !"$&'()*,;<>?[\\\]^`{|}]|^[#~]/g, "\\$&"),
  // A string as Python and Node show it, and as bash does in the C locale.
  (text) => text.replaceAll("\\", "\\\\"),
  inQuotes,
  (text) => inQuotes(text).replace(/[^ -~]+/g, (run) => [...Buffer.from(run)].map(asOctalEscape).join("")),
];

/** What many values share, and so gives away none of them. */
const PUBLIC_PARTS = [
  /^(?:[a-z]{1,10}\d{0,2}[-_]){1,3}(?=[\w+/-]{16})(?=[^-_]*[A-Z\d])|^(?:AKIA|ASIA|AIzaSy|Bearer |Basic )/g,
  /[a-z]{1,20}(?::|%3a)(?:\\?\/|%2f){2}(?:[\w.-]+(?::\d+)?(?![^/]*(?:@|%40)))?|(?:@|%40)[\w.-]+\.[a-z]{2,}(?![^:/\\%])/gi,
  // The header of a JSON web token, and those of private keys.
  /^eyJ[\w-]+\.|^MI[\w+/]{6,12}BgkqhkiG9w0BAQEFAAS|^b3BlbnNzaC1rZXktdjE\w+/g,
  /(.)\1{3,}/g,
];
const WORD = /^(?:[a-z]*(?:[A-Z][a-z]{2,})*|[A-Z]+)\d*$/;

const DUMPED_BYTES = 5;

/** A character of a word or a number says half as much as a random one. */
export const RANDOM_WEIGHT = 2;

/** A value as it is, first, and then each other way in which it may be printed. */
export function spellingsOf(value: string): Set<string> {
  if (/^[\w.-]*$/.test(value)) return new Set([value]);
  const readings = new Set(READINGS.map((read) => read(value.toWellFormed())));
  return new Set([value, ...[...readings].flatMap((text) => (text ? WRITINGS.map((write) => write(text)) : []))]);
}

/** The characters that only the value decides, at each of its three alignments, as after the user's name in basic auth. */
export function inBase64(value: string): string[] {
  return [0, 1, 2].map((before) => {
    const bytes = Buffer.from(" ".repeat(before) + value);
    return bytes.toString("base64").slice(Math.ceil((before * 4) / 3), Math.floor((bytes.length * 4) / 3));
  });
}

/**
 * A value as `xxd`, `hexdump` and `od` show it to whoever looks for a stray character in a file. A dump's lines cut it
 * anywhere, so each form comes with the length of a piece that has `DUMPED_BYTES`.
 */
export function inDumps(value: string): { value: string; shortestPiece: number }[] {
  const codes = Array.from(Buffer.from(value), (byte) => byte.toString(16).padStart(2, "0"));
  const inPairs = [codes, ["", ...codes]].flatMap((aligned) => {
    const pairs = aligned.flatMap((code, index) => (index % 2 === 0 ? [[code, aligned[index + 1] ?? ""]] : []));
    // In little-endian words, a byte that shares its word with a neighbour's stands apart from the rest.
    const words = pairs.filter((pair) => !pair.includes("")).map((pair) => pair.toReversed().join(""));
    return [pairs.map((pair) => pair.join("")).join(" "), words.join(" ")];
  });
  return [codes.join(""), codes.join(" "), ...inPairs, [...value].join("   ")].map((dumped) => ({
    value: dumped,
    shortestPiece: Math.round((DUMPED_BYTES * dumped.length) / codes.length),
  }));
}

/** How much each byte of a secret gives away: nothing, if it is of a well-known prefix, a host or the secret's own name. */
export function weightsOf(secret: Buffer, name: string): Uint8Array {
  const text = secret.toString("latin1");
  const weights = new Uint8Array(text.length).fill(RANDOM_WEIGHT);
  const weigh = ({ index, 0: part }: RegExpExecArray, weight: number): unknown =>
    weights.fill(weight, index, index + part.length);
  for (const run of text.matchAll(/%[\dA-F]{2}|([A-Za-z\d]{3,})[-_ ./:]?/gi))
    if (run[1] && WORD.test(run[1])) weigh(run, 1);
  for (const shape of PUBLIC_PARTS) for (const part of text.matchAll(shape)) weigh(part, 0);
  const named = text.indexOf(name);
  return named === -1 ? weights : weights.fill(0, named, named + name.length);
}

function inJson(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

function inUrl(text: string): string {
  return encodeURIComponent(text).replace(/[!'()*]/g, (sign) => `%${sign.charCodeAt(0).toString(16).toUpperCase()}`);
}

function inQuotes(text: string): string {
  return text.replace(/['\\]/g, "\\$&").replaceAll("\t", "\\t");
}

function asUnicodeEscape(unit: string): string {
  return `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

function asOctalEscape(byte: number): string {
  return `\\${byte.toString(8).padStart(3, "0")}`;
}

// The workspace's files, and the text in them.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, statSync } from "node:fs";
import { extname, join, relative, resolve } from "node:path";
import { isText, output, stop } from "./gate.mjs";

const LARGEST_DOCUMENT = 2 ** 28;
const PANDOC = (path) => ["pandoc", "--to=plain", "--wrap=none", path];
const CONVERTERS = { ".pdf": (path) => ["pdftotext", "-layout", path, "-"], ".docx": PANDOC, ".odt": PANDOC };

/** A path as the checks spell it: from the workspace, with no `./`. */
export const tidy = (path) => relative(".", resolve(path));

export const isInside = (path, folder) => !/^\.\.(\/|$)/.test(relative(resolve(folder), resolve(path)));

/** Finds the path that a model means. It cannot see how an accent is composed, or which space is in a screenshot's name. */
export function pathFinder(paths) {
  const known = new Set(paths);
  const byLook = new Map();
  for (const path of known) {
    const look = path.normalize("NFKC");
    byLook.set(look, byLook.has(look) ? undefined : path);
  }
  return (name) => {
    if (!isText(name)) return undefined;
    return known.has(tidy(name)) ? tidy(name) : byLook.get(tidy(name).normalize("NFKC"));
  };
}

/** The files and links below a folder, in order, but for the deliverables and what `skips` names. */
export function filesIn(folder, skips) {
  return readdirSync(folder, { withFileTypes: true })
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap((entry) => {
      const path = tidy(join(folder, entry.name));
      // A name that is not UTF-8 cannot be written in a prompt or a plan.
      if (skips(entry.name) || entry.name.includes("\uFFFD") || path === tidy(process.env.out)) return [];
      return entry.isDirectory() ? filesIn(path, skips) : [path];
    });
}

/** The folder that an input names. */
export function folderOf(input) {
  const folder = process.env[input];
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    stop(`${input}=${folder} is not a folder. Name one with --var ${input}=FOLDER.`);
  if (!isInside(folder, ".")) stop(`${input}=${folder} is outside the workspace. Choose the workspace with --cwd.`);
  if (isInside(folder, process.env.out))
    stop(`${input}=${folder} is inside out, where models write. Choose another out.`);
  return folder;
}

/** Makes the folder for deliverables. Those of an earlier run are moved aside, so that they cannot pass for new work. */
export function prepareOutput(names) {
  const { out } = process.env;
  if (!out.split("/").every((part) => /^(?!\.+$)[\p{L}\p{N}_. -]+$/u.test(part)))
    stop(`out=${out} must be a plain path to a folder inside the workspace, such as reports/today.`);
  mkdirSync(out, { recursive: true });
  const earlier = output(`earlier-${new Date().toISOString().replaceAll(":", "-")}`);
  for (const name of names.filter((each) => existsSync(output(each)))) {
    mkdirSync(earlier, { recursive: true });
    renameSync(output(name), join(earlier, name));
  }
}

export const needsConverting = (path) => extname(path).toLowerCase() in CONVERTERS;

/** Where a model reads a document: in the document itself, or in the text that is made from it. */
export const textPath = (path) => (needsConverting(path) ? output(`text/${path}.txt`) : path);

export const READABLE =
  "Text must be UTF-8, or UTF-16 with a byte order mark. PDF needs pdftotext, and DOCX and ODT need pandoc.";

const texts = new Map();

/** A file's text, or nothing if it has none that can be read here. */
export function textOf(path) {
  if (!texts.has(path)) texts.set(path, extracted(path));
  return texts.get(path);
}

function extracted(path) {
  try {
    if (statSync(path).size > LARGEST_DOCUMENT) return undefined;
    return needsConverting(path) ? converted(path) : decoded(readFileSync(path));
  } catch (error) {
    if (["EACCES", "EPERM", "ENOENT", "ERR_ENCODING_INVALID_ENCODED_DATA"].includes(error.code)) return undefined;
    throw error;
  }
}

function converted(path) {
  const [program, ...args] = CONVERTERS[extname(path).toLowerCase()](resolve(path));
  const { status, stdout } = spawnSync(program, args, { encoding: "utf8", maxBuffer: LARGEST_DOCUMENT });
  return status === 0 && isText(stdout) ? stdout : undefined;
}

function decoded(bytes) {
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.subarray(0, 2).join()] ?? "utf-8";
  const text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  return text.includes("\0") ? undefined : text;
}

function plain(text) {
  return text
    .normalize("NFC")
    .replace(/[\uFB00-\uFB06]/g, (ligature) => ligature.normalize("NFKC"))
    .replace(/["‘’“”]/g, "'")
    .replace(/[\u2010-\u2015\u2212]/g, "-");
}

/** The first line, from `from` on, at which a quote starts. Spacing, ligatures and the style of quotes and dashes do not count. */
export function lineOfQuote(text, quote, from = 1) {
  const words = plain(quote).trim().split(/\s+/);
  const pattern = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("\\s+");
  const rest = plain(text)
    .split("\n")
    .slice(from - 1)
    .join("\n");
  // "25" is not a quote of "125" or of "25,000".
  const [before, after] = [
    /^\d/.test(words[0]) ? "(?<!\\d\\.?)" : "",
    /\d$/.test(words.at(-1)) ? "(?!\\.?\\d|,\\d{3}\\b)" : "",
  ];
  const index = rest.search(new RegExp(before + pattern + after));
  return index < 0 ? undefined : from + rest.slice(0, index).split("\n").length - 1;
}

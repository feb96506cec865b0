import { existsSync } from "node:fs";
import { basename } from "node:path";
import ignore, { type Ignore } from "ignore";
import { onDisk, type RawText } from "../../git/raw-text.js";
import { sha1 } from "../store/object-store.js";
import type { PathCategory } from "../store/trees.js";

const words = (text: string): ReadonlySet<string> => new Set(text.split(/\s+/));

/** Folders that are known by their names alone. */
const DEPENDENCY_FOLDERS = words("node_modules bower_components .venv .tox .nox .pnpm-store .terraform .dart_tool");
const CACHE_FOLDERS = words(`__pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .nyc_output .turbo
  .parcel-cache .sass-cache .gradle`);
/** Folders whose names people use for their own files too, so git must ignore them as well. */
const BUILD_FOLDERS = words(`dist build _build target obj vendor Pods DerivedData .build .next .nuxt .output .svelte-kit
  .angular .docusaurus .stack-work dist-newstyle zig-out`);
const IGNORED_CACHE_FOLDERS = words(".cache .vite .vite-temp .vitest .zig-cache .ccls-cache coverage htmlcov");
/** Virtual environments and many build tools mark their folders with one of these. */
const MARKERS = ["pyvenv.cfg", "CACHEDIR.TAG", "CMakeCache.txt", "conda-meta"];
const LITTER_FILE = /^(\.DS_Store|Thumbs\.db|\.coverage|\.eslintcache|\.phpunit\.result\.cache)$|\.(pyc|tsbuildinfo)$/;
const IGNORED_LITTER_FILE = /\.(log|pid|swp)$/;

/** What a folder passes on to all that is in it. */
export interface FolderKind {
  readonly isIgnored: boolean;
  readonly category: PathCategory;
}

export function folderKind(name: RawText, location: RawText, parent: FolderKind, isIgnored: boolean): FolderKind {
  const as = (category: PathCategory): FolderKind => ({ isIgnored, category });
  const isDisposable = isIgnored || parent.category === "generated";
  if (parent.category === "litter" || CACHE_FOLDERS.has(name)) return as("litter");
  // A package may well have a folder named coverage.
  if (isDisposable && IGNORED_CACHE_FOLDERS.has(name) && (parent.category !== "generated" || name.startsWith(".")))
    return as("litter");
  if (parent.category === "generated" || DEPENDENCY_FOLDERS.has(name)) return as("generated");
  const markers = isIgnored ? MARKERS : /env/.test(name) ? ["pyvenv.cfg"] : [];
  const isMarked = markers.some((marker) => existsSync(onDisk(`${location}/${marker}`)));
  if (isMarked || (isIgnored && BUILD_FOLDERS.has(name))) return as("generated");
  return as(isIgnored ? "ignored" : "source");
}

/** The category of a file that git does not track. */
export function fileCategory(name: RawText, folder: FolderKind, isIgnored: () => boolean): PathCategory {
  if (isListedOnly(folder)) return folder.category;
  if (LITTER_FILE.test(name)) return "litter";
  if (!isIgnored()) return "source";
  return IGNORED_LITTER_FILE.test(name) ? "litter" : "ignored";
}

/** Whether installing or running something makes this again. A folder such as `dist` may hold a deliverable. */
export function isRemade(path: string, isFolder: boolean): boolean {
  const name = basename(path);
  if (!isFolder) return LITTER_FILE.test(name);
  const isKnown = [DEPENDENCY_FOLDERS, CACHE_FOLDERS, IGNORED_CACHE_FOLDERS].some((names) => names.has(name));
  return isKnown || name.endsWith(".egg-info") || MARKERS.some((marker) => existsSync(`${path}/${marker}`));
}

/** Whether the files in a folder are recorded without their content. */
export function isListedOnly({ category }: FolderKind): boolean {
  return category === "generated" || category === "litter";
}

/** The ignore files that apply in a folder, nearest last. Paths are given from the top of the outermost one. */
export class IgnoreFiles {
  /** Differs if any of the files does. */
  readonly key: string;
  readonly #outer: IgnoreFiles | undefined;
  readonly #folder: RawText;
  readonly #text: RawText;
  #rules: Ignore | undefined;

  /** `folder` is empty, or ends with a slash. */
  constructor(outer?: IgnoreFiles, folder: RawText = "", text: RawText = "") {
    this.key = sha1(`${outer?.key}\0${folder}\0${text}`);
    this.#outer = outer;
    this.#folder = folder;
    this.#text = text.replace(/^\xef\xbb\xbf/, "");
  }

  /** A folder's path ends with a slash. */
  ignores(path: RawText): boolean {
    this.#rules ??= ignore({ ignorecase: false, allowRelativePaths: true }).add(this.#text);
    const verdict = this.#text ? this.#rules.test(path.slice(this.#folder.length)) : undefined;
    return verdict?.ignored || verdict?.unignored ? verdict.ignored : (this.#outer?.ignores(path) ?? false);
  }
}

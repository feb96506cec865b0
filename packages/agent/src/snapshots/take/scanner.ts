import { randomUUID } from "node:crypto";
import {
  accessSync,
  closeSync,
  constants,
  fstatSync,
  lstatSync,
  openSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  type Stats,
} from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { codeOf, ifMissing } from "../../environment/system-error.js";
import { fromRaw, isText, onDisk, type RawText, toRaw } from "../../git/raw-text.js";
import { hasSecretName } from "../../secrets/recognize.js";
import { LARGE_FILE_BYTES, LargeFiles, sizeAndTime } from "../store/large-files.js";
import { type ObjectStore, ObjectWriter, sha1 } from "../store/object-store.js";
import { SnapshotError } from "../store/snapshot-error.js";
import { EMPTY_TREE, type Entry, type Listing, type PathCategory, writeFolder } from "../store/trees.js";
import { type FolderKind, fileCategory, folderKind, IgnoreFiles, isListedOnly } from "./categories.js";
import { type IndexedFile, type IndexedFiles, indexedFiles } from "./indexed-files.js";
import { contentStampOf, Repository, rawTextAt, type Surroundings, stampOf } from "./repository.js";
import type { AtRisk, Scan, ScannedFile, ScannedFolder, ScannedRepository } from "./scan-cache.js";

/** A folder to take snapshots of. */
export interface Workspace {
  readonly store: ObjectStore;
  /** A real path. */
  readonly path: string;
  readonly surroundings: Surroundings;
  /** Real paths that are left out. */
  readonly exclude: readonly string[];
  readonly sourceOnly: boolean;
  /** Copies come and go, so their scans are not saved. */
  readonly isCopy?: boolean;
  /** What the indexes that were last read track, by their keys. A workspace shares this with its copies. */
  readonly tracked: Map<string, ReadonlySet<RawText>>;
  /** For `Trees.sourceFiles`, and shared in the same way. */
  readonly listings: Map<string, Promise<Listing>>;
}

/** A restore makes its files ready in a folder whose name starts so. */
export const STAGING_PREFIX = ".attractor-restore-";
/** The `detail` of a file that git does not track, and whose name is a secret's. */
export const SECRET = "secret";

const INDEXES_REMEMBERED = 4;
const MAX_BLOCKING_MS = 20;
/** A file that changed this shortly before a scan may change again without its times showing it. */
const CLOCK_TICK_MS = { fine: 20, wholeSeconds: 2000 };

/** A repository's index, seen from a folder at or below its top. */
interface Index {
  readonly key: string;
  /** Turns a path from the workspace into one from the top of the repository. */
  readonly pathOf: (path: RawText) => RawText;
  readonly tracked: () => Promise<ReadonlySet<RawText>>;
  readonly filesIn: IndexedFiles | undefined;
  /** What a tracked file counts as. One of a repository that is itself ignored is no source of ours. */
  readonly category: PathCategory;
}

interface SeenFile {
  readonly name: RawText;
  readonly stats: Stats;
  /** Differs whenever the file may. */
  readonly stamp: string;
}

/** What applies in a folder. */
interface Rules extends FolderKind {
  readonly ignoreFiles: IgnoreFiles;
  readonly index: Index | undefined;
}

/** One walk over a workspace, which writes what has changed since the last into the store. */
export class Scanner {
  /** How many files it has looked at. */
  files = 0;
  readonly #workspace: Workspace;
  readonly #top: RawText;
  readonly #excluded: readonly RawText[];
  readonly #writer: ObjectWriter;
  readonly #largeFiles: LargeFiles;
  readonly #startedAt = Date.now();
  readonly #nonce = randomUUID();
  #changedFolders: ReadonlySet<RawText> | undefined;
  #pausedAt = performance.now();

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
    this.#top = toRaw(workspace.path);
    this.#excluded = workspace.exclude.map(toRaw);
    this.#writer = new ObjectWriter(workspace.store);
    this.#largeFiles = new LargeFiles(workspace.store);
  }

  /** Folders that are not among `changedFolders` are taken to be as `previous` has them. */
  async scan(previous: Scan | undefined, changedFolders: ReadonlySet<RawText> | undefined): Promise<Scan> {
    const { path, surroundings } = this.#workspace;
    const stats = lstatAt(this.#top);
    const rules: Rules = {
      isIgnored: false,
      category: "source",
      ignoreFiles: surroundings.ignoreFiles,
      index: undefined,
    };
    this.#changedFolders = changedFolders;
    const root = stats?.isDirectory() ? await this.#folder("", stats, rules, previous?.root, true) : undefined;
    if (!root) throw new SnapshotError(`Snapshots need the folder ${path}, which does not exist or cannot be read.`);
    await this.#writer.flush();
    return { startedAt: this.#startedAt, excluded: this.#workspace.exclude, root };
  }

  /** `isInPlace` is false below a folder that has taken another's place, since moving it changed no time in it. */
  async #folder(
    path: RawText,
    stats: Stats,
    outer: Rules,
    previous: ScannedFolder | undefined,
    isInPlace: boolean,
  ): Promise<ScannedFolder | undefined> {
    const inherited = keyOf(outer);
    const isSameFolder = isInPlace && previous?.inode === stats.ino;
    if (path && isSameFolder && previous.inherited === inherited && this.#changedFolders?.has(path) === false)
      return previous;
    const base = path ? `${path}/` : "";
    const names = namesAt(this.#locate(path));
    if (!names) return undefined;
    const { rules, repository, gitName } = await this.#enter(base, names, outer, previous);

    const files: SeenFile[] = [];
    const folders: [RawText, ScannedFolder][] = [];
    const entries = new Map<RawText, Entry>();
    const atRisk: AtRisk[] = [];
    const ignored: RawText[] = [];
    const earlier = new Map(previous?.folders);
    const location = `${this.#top}/${base}`;
    const leftOut = [gitName];
    for (const folder of this.#excluded) if (folder.startsWith(location)) leftOut.push(folder.slice(location.length));
    for (const name of names) {
      const child = leftOut.includes(name) || name.startsWith(STAGING_PREFIX) ? undefined : lstatAt(location + name);
      if (child?.isFile() || child?.isSymbolicLink()) files.push({ name, stats: child, stamp: this.#stampOf(child) });
      if (!child?.isDirectory()) continue;
      const isIgnored = rules.isIgnored || this.#ignores(rules, base, name, "/");
      const { category } = folderKind(name, this.#locate(base + name), rules, isIgnored);
      const inner =
        isIgnored === rules.isIgnored && category === rules.category ? rules : { ...rules, isIgnored, category };
      if (isIgnored && !rules.isIgnored) ignored.push(base + name);
      if (this.#workspace.sourceOnly && isIgnored && !(await isTracked(rules, `${base}${name}/`))) continue;
      const scanned = await this.#folder(base + name, child, inner, earlier.get(name), isSameFolder);
      if (!scanned) atRisk.push({ path: fromRaw(base + name), reason: "unreadable" });
      if (inner.category === "generated" && rules.category !== "generated")
        atRisk.push({ path: fromRaw(base + name), reason: "generated" });
      // What cannot be read has not been deleted.
      const folder = scanned ?? earlier.get(name);
      if (folder) folders.push([name, folder]);
      if (this.#workspace.sourceOnly && (folder?.id ?? EMPTY_TREE) === EMPTY_TREE) continue;
      const id = folder?.id ?? this.#writer.add("tree", Buffer.alloc(0));
      entries.set(name, { type: "folder", category: inner.category, mode: child.mode & 0o7777, id });
    }
    if (gitName && repository?.entry) entries.set(gitName, repository.entry);
    if (repository?.risk) atRisk.push({ path: fromRaw(`${base}.git`), reason: repository.risk });

    const stamps = files.map(({ name, stamp }) => `${name}/${stamp}`);
    const digest = sha1([keyOf(rules), ...stamps, JSON.stringify([...entries, ...atRisk, ...ignored])].join("/"));
    await this.#pauseIfDue(files.length);
    if (previous?.digest === digest) {
      const isAsBefore =
        isSameFolder &&
        previous.inherited === inherited &&
        previous.repository === repository &&
        folders.every(([name, folder]) => earlier.get(name) === folder);
      if (isAsBefore) return previous;
    }

    const scanned = await this.#files(base, files, rules, previous);
    const held = [...(repository?.tips ?? [])];
    for (const [name, , entry, reason] of scanned) {
      if (entry.category !== "source" && !rules.isIgnored && !isListedOnly(rules)) ignored.push(base + name);
      if (entry.type !== "listed" || !this.#workspace.sourceOnly) entries.set(name, entry);
      if (entry.type === "large") held.push(entry.id);
      if (reason) atRisk.push({ path: fromRaw(base + name), reason });
    }
    const manifest = this.#workspace.sourceOnly ? "never" : path ? "if needed" : "always";
    return {
      inode: stats.ino,
      inherited,
      rules: keyOf(rules),
      digest,
      folders,
      repository,
      id: previous?.digest === digest ? previous.id : writeFolder(entries, this.#writer, manifest),
      files: JSON.stringify(scanned),
      size: folders.reduce((sum, [, { size }]) => sum + size, names.length),
      held: withThoseBelow(held, folders, (folder) => folder.held),
      ignored: withThoseBelow(ignored, folders, (folder) => folder.ignored),
      atRisk: withThoseBelow(atRisk, folders, (folder) => folder.atRisk),
    };
  }

  /** Adds a folder's own `.gitignore` and repository to the rules. `gitName` is the name under which its refs go. */
  async #enter(
    base: RawText,
    names: readonly RawText[],
    outer: Rules,
    previous: ScannedFolder | undefined,
  ): Promise<{ rules: Rules; repository?: ScannedRepository; gitName?: RawText }> {
    const { surroundings, sourceOnly } = this.#workspace;
    if (isListedOnly(outer) && !sourceOnly) return { rules: outer };
    const text = names.includes(".gitignore") ? rawTextAt(onDisk(this.#locate(`${base}.gitignore`))) : "";
    const ignoreFiles = text ? new IgnoreFiles(outer.ignoreFiles, surroundings.prefix + base, text) : outer.ignoreFiles;
    const own =
      names.includes(".git") && isText(base) ? Repository.at(fromRaw(this.#locate(base.slice(0, -1)))) : undefined;
    const repository = own ?? (base ? undefined : surroundings.repository);
    if (!repository) return { rules: text ? { ...outer, ignoreFiles } : outer };

    const known = previous?.repository;
    const listing = once(() => repository.trackedPaths());
    const { indexStamp } = repository;
    const isAround =
      !own &&
      surroundings.prefix !== "" &&
      join(repository.layout.root, fromRaw(surroundings.prefix)) === `${this.#workspace.path}/`;
    const hasRefs = !sourceOnly && (own !== undefined || isAround);
    const refsStamp = hasRefs ? repository.refsStamp : "";
    const isAsBefore = known?.indexStamp === indexStamp && known.refsStamp === refsStamp;
    const withSameRefs = known?.refsStamp === refsStamp ? known : undefined;
    const recorded =
      hasRefs && !isAsBefore ? repository.record(this.#workspace, this.#writer, !own, withSameRefs) : undefined;
    const [trackedKey, refs = withSameRefs ?? { entry: undefined, tips: [] }, filesIn] = await Promise.all([
      known?.indexStamp === indexStamp ? known.trackedKey : listing().then(({ key }) => key),
      recorded,
      recorded && !previous ? indexedFiles(repository, this.#workspace.store, recorded) : undefined,
    ]);
    const index: Index = {
      key: `${outer.index?.key} ${trackedKey}`,
      pathOf: (path) => (own ? path.slice(base.length) : surroundings.prefix + path),
      tracked: once(async () => this.#workspace.tracked.get(trackedKey) ?? this.#remember(await listing())),
      filesIn,
      category: outer.isIgnored ? "ignored" : "source",
    };
    return {
      rules: { ...outer, ignoreFiles, index },
      repository: isAsBefore ? known : { ...refs, indexStamp, trackedKey, refsStamp },
      gitName: own ? ".git" : "..",
    };
  }

  #remember({ key, paths }: Awaited<ReturnType<Repository["trackedPaths"]>>): ReadonlySet<RawText> {
    const { tracked } = this.#workspace;
    const found = paths();
    if (tracked.size >= INDEXES_REMEMBERED) tracked.clear();
    tracked.set(key, found);
    return found;
  }

  async #files(
    base: RawText,
    files: readonly SeenFile[],
    rules: Rules,
    previous: ScannedFolder | undefined,
  ): Promise<ScannedFile[]> {
    const rows: ScannedFile[] = previous ? JSON.parse(previous.files) : [];
    const earlier = new Map(rows.map((row) => [row[0], row]));
    const hasSameRules = previous?.rules === keyOf(rules);
    const scanned: ScannedFile[] = [];
    const inIndex = rules.index?.pathOf(base) ?? "";
    const indexedHere = await rules.index?.filesIn?.(inIndex);
    let tracked: ReadonlySet<RawText> | undefined;
    for (const { name, stats, stamp } of files) {
      const path = base + name;
      const known = earlier.get(name);
      if (hasSameRules && known?.[1] === stamp) {
        scanned.push(known);
        continue;
      }
      const indexed = indexedHere?.get(name);
      if (rules.index && !indexed) tracked ??= await rules.index.tracked();
      const index = indexed || tracked?.has(inIndex + name) ? rules.index : undefined;
      const isIgnored = (): boolean => rules.isIgnored || this.#ignores(rules, base, name, "");
      const detail = !index && !isListedOnly(rules) && hasSecretName(path) ? SECRET : undefined;

      // A file that has been kept whole stays so when the rules change, or its later changes could not be undone.
      const wasKept = known !== undefined && known[2].type !== "listed";
      const isKept =
        index !== undefined || (this.#workspace.sourceOnly ? !isIgnored() : wasKept || !isListedOnly(rules));
      let content: Content | undefined;
      if (!isKept) content = { type: "listed", id: sizeAndTime(stats) };
      else if (wasKept && known[1] === stamp) content = { ...known[2], risk: known[3] };
      else content = this.#content(path, stats, indexed);
      if (!content) continue;
      // If only its mode has changed, what can no longer be read is what was read before.
      if (content.risk === "unreadable" && wasKept && known[1].startsWith(contentStampOf(stats)))
        content = { ...known[2], risk: content.risk };
      const category = index?.category ?? fileCategory(name, rules, isIgnored);
      const mode = stats.isSymbolicLink() ? 0 : stats.mode & 0o7777;
      const entry: Entry = { type: content.type, category, mode, id: content.id, detail };
      scanned.push(content.risk ? [name, stamp, entry, content.risk] : [name, stamp, entry]);
      if (this.#writer.isFull) await this.#writer.flush();
    }
    return scanned;
  }

  /** Undefined if the file has gone since it was seen. */
  #content(path: RawText, stats: Stats, indexed: IndexedFile | undefined): Content | undefined {
    const isLarge = stats.size > LARGE_FILE_BYTES && stats.isFile() && !this.#workspace.sourceOnly;
    const isIndexed =
      indexed?.size === stats.size && indexed.mtimeMs === stats.mtimeMs && indexed.ctimeMs === stats.ctimeMs;
    if (isIndexed && !isLarge) return { type: "file", id: indexed.id };
    const file = onDisk(this.#locate(path));
    try {
      if (isLarge) {
        const { id, kept } = this.#largeFiles.keep(file, path, stats);
        return { type: "large", id, risk: kept === "whole" ? undefined : kept === "link" ? "linked" : "too_large" };
      }
      if (stats.isSymbolicLink()) return { type: "link", id: this.#writer.add("blob", readlinkSync(file, "buffer")) };
      const content = readRegularFile(file);
      return content && { type: "file", id: this.#writer.add("blob", content) };
    } catch (error) {
      return isRefusal(error) ? { type: "listed", id: sizeAndTime(stats), risk: "unreadable" } : ifMissing(error);
    }
  }

  #ignores({ ignoreFiles }: Rules, base: RawText, name: RawText, ending: string): boolean {
    // Git would refuse to track a `.git` that is no repository.
    return (
      name.toLowerCase() === ".git" ||
      ignoreFiles.ignores(`${this.#workspace.surroundings.prefix}${base}${name}${ending}`)
    );
  }

  #stampOf(stats: Stats): string {
    const tick = stats.ctimeMs % 1000 === 0 ? CLOCK_TICK_MS.wholeSeconds : CLOCK_TICK_MS.fine;
    const isTooNew = Math.max(stats.ctimeMs, stats.mtimeMs) > this.#startedAt - tick;
    return isTooNew ? `${contentStampOf(stats)}unsettled ${this.#nonce}` : stampOf(stats);
  }

  #locate(path: RawText): RawText {
    return path ? `${this.#top}/${path}` : this.#top;
  }

  async #pauseIfDue(files: number): Promise<void> {
    this.files += files;
    if (performance.now() - this.#pausedAt < MAX_BLOCKING_MS) return;
    await setImmediate();
    this.#pausedAt = performance.now();
  }
}

type Content = Pick<Entry, "type" | "id"> & { readonly risk?: AtRisk["reason"] };

function withThoseBelow<Item>(
  own: Item[],
  folders: ScannedFolder["folders"],
  itemsOf: (folder: ScannedFolder) => readonly Item[],
): Item[] {
  for (const [, folder] of folders) for (const item of itemsOf(folder)) own.push(item);
  return own;
}

function keyOf({ isIgnored, category, ignoreFiles, index }: Rules): string {
  return `${isIgnored} ${category} ${ignoreFiles.key} ${index?.key}`;
}

async function isTracked({ index }: Rules, path: RawText): Promise<boolean> {
  return index !== undefined && (await index.tracked()).has(index.pathOf(path));
}

function once<T>(make: () => Promise<T>): () => Promise<T> {
  let made: Promise<T> | undefined;
  return () => (made ??= make());
}

/** Undefined if the folder may not be read. */
function namesAt(folder: RawText): RawText[] | undefined {
  try {
    accessSync(onDisk(folder), constants.X_OK);
    return readdirSync(onDisk(folder), "latin1");
  } catch (error) {
    return isRefusal(error) ? undefined : (ifMissing(error) ?? []);
  }
}

export function lstatAt(path: RawText): Stats | undefined {
  try {
    return lstatSync(onDisk(path), { throwIfNoEntry: false });
  } catch (error) {
    return isRefusal(error) ? undefined : ifMissing(error);
  }
}

/** A running command may have put a link or a pipe in the file's place. */
function readRegularFile(file: string | Buffer): Buffer | undefined {
  const descriptor = openSync(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    return fstatSync(descriptor).isFile() ? readFileSync(descriptor) : undefined;
  } finally {
    closeSync(descriptor);
  }
}

function isRefusal(error: unknown): boolean {
  return ["EACCES", "EPERM", "ENAMETOOLONG"].includes(codeOf(error) ?? "");
}

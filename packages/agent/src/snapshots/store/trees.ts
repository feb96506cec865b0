import type { RawText } from "../../git/raw-text.js";
import type { ObjectStore, ObjectWriter } from "./object-store.js";
import { SnapshotError } from "./snapshot-error.js";

/**
 * What a path is to the project.
 * - `source`: what git tracks, or would track.
 * - `ignored`: what git ignores, but for the next two.
 * - `generated`: dependencies and build output.
 * - `litter`: the caches and logs that tools leave behind.
 * - `repository`: `HEAD`, a branch, a tag, a stash or what is staged, as a path below `.git`.
 */
export type PathCategory = "source" | "ignored" | "generated" | "litter" | "repository";

/** What a snapshot holds of one path. */
export interface Entry {
  /** A `listed` file has a size and a time, and no content. A `large` one is kept beside the objects. */
  readonly type: "file" | "link" | "folder" | "submodule" | "large" | "listed" | "ref" | "repository";
  readonly category: PathCategory;
  readonly mode: number;
  /** The git object of a file, link, folder or submodule. For the other types, whatever tells two apart. */
  readonly id: string;
  /** More that is known of it, which does not make two differ. */
  readonly detail?: string;
}

/** How a path differs between two snapshots. A side is missing where nothing is there. */
export interface Change {
  readonly before?: Entry;
  readonly after?: Entry;
}

export type Folder = ReadonlyMap<RawText, Entry>;

/** Files by their paths from a folder. */
export type Listing = readonly (readonly [RawText, Entry])[];

/** A row of a manifest. It has no `id` if git's tree has that. */
type Row = [RawText, Entry["type"], PathCategory, mode: number, id: string | null, detail: string | null];

export const EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";
/** A blob with what git's trees cannot say. No tree of a real repository has an entry of this name. */
const MANIFEST = ".git";
/** Next to a manifest, such a name is stored with one more `~`. */
const LIKE_MANIFEST = /^\.git~*$/;
const LISTINGS_REMEMBERED = 200_000;
const GIT_TYPES: Readonly<Record<string, Entry["type"]>> = { 40000: "folder", 120000: "link", 160000: "submodule" };

/**
 * Reads snapshots, which are git trees. A full one has a manifest at its root. A plain one has none anywhere: it holds
 * only source files, and of their modes only whether they are executable.
 */
export class Trees {
  readonly store: ObjectStore;
  readonly #decoded = new Map<string, Promise<{ folder: Folder; hasManifest: boolean }>>();

  /** It remembers all that it reads, so it should serve one operation. */
  constructor(store: ObjectStore) {
    this.store = store;
  }

  /** A snapshot that is not there is an error, and never an empty one. */
  async isPlain(snapshot: string): Promise<boolean> {
    const missing = (cause?: unknown): SnapshotError =>
      new SnapshotError(`The snapshot ${snapshot} is not in ${this.store.folder}.`, { cause });
    if (!/^[0-9a-f]{40}$/.test(snapshot)) throw missing();
    const { hasManifest } = await this.#decode(snapshot).catch((error: unknown) => {
      throw error instanceof SnapshotError ? missing(error) : error;
    });
    return !hasManifest;
  }

  /** What is in a folder. Any other entry holds nothing. */
  async childrenOf(entry: Entry | undefined): Promise<Folder> {
    return entry?.type === "folder" ? (await this.#decode(entry.id)).folder : new Map();
  }

  async entryAt(snapshot: string, path: RawText): Promise<Entry | undefined> {
    let entry: Entry | undefined = rootEntry(snapshot);
    for (const name of path.split("/")) entry = (await this.childrenOf(entry)).get(name);
    return entry;
  }

  /**
   * A snapshot's source files, sorted. Git may track one even among dependencies, which are most of a snapshot and seldom
   * change, so what folders that are not source hold is kept in `known`, by their ids.
   */
  async sourceFiles(snapshot: string, known: Map<string, Promise<Listing>>): Promise<Listing> {
    const list = async (folder: Entry): Promise<Listing> => {
      const children = [...(await this.childrenOf(folder))];
      const inner = children
        .filter(([, { type }]) => type === "folder")
        .map(async ([name, child]) => (await below(child)).map(([path, entry]) => [`${name}/${path}`, entry] as const));
      const own = children.filter(([, { type, category }]) => type !== "folder" && category === "source");
      return [...own, ...(await Promise.all(inner)).flat()];
    };
    const below = (folder: Entry): Promise<Listing> => {
      if (folder.category === "source") return list(folder);
      const listing = known.get(folder.id) ?? list(folder);
      known.set(folder.id, listing);
      return listing;
    };
    if (known.size > LISTINGS_REMEMBERED) known.clear();
    await this.isPlain(snapshot);
    const files = await list(rootEntry(snapshot)).catch((error: unknown) => {
      known.clear();
      throw error;
    });
    return files.toSorted(([a], [b]) => (a < b ? -1 : 1));
  }

  /** Every path that differs between two snapshots, sorted. If one is plain, only what it could have held counts. */
  async changes(from: string, to: string): Promise<Map<RawText, Change>> {
    const [wasPlain, isPlain] = await Promise.all([this.isPlain(from), this.isPlain(to)]);
    const isKnowable = ({ before, after }: Change): boolean =>
      (!wasPlain || before !== undefined || after?.category === "source") &&
      (!isPlain || after !== undefined || before?.category === "source");
    const found: [RawText, Change][] = [];
    const compare = async (path: RawText, change: Change): Promise<boolean> => {
      const { before, after } = change;
      const [left, right] = before?.id === after?.id ? [] : await Promise.all([before, after].map(this.#children));
      const names = [...new Set([...(left?.keys() ?? []), ...(right?.keys() ?? [])])];
      const inner = await Promise.all(
        names.map((name) =>
          compare(path ? `${path}/${name}` : name, { before: left?.get(name), after: right?.get(name) }),
        ),
      );
      const isFolder = (before?.type ?? "folder") === "folder" && (after?.type ?? "folder") === "folder";
      const hasLeftOrJoinedSource = !isFolder && (before?.category === "source") !== (after?.category === "source");
      const differs =
        wasPlain || isPlain
          ? (isFolder ? inner.includes(true) : isKnowable(change)) && !isSameToGit(before, after)
          : hasLeftOrJoinedSource || !isSame(before, after);
      if (differs) found.push([path, change]);
      return differs || inner.includes(true);
    };
    await compare("", { before: rootEntry(from), after: rootEntry(to) });
    return new Map(found.sort(([a], [b]) => (a < b ? -1 : 1)));
  }

  /** A snapshot like `snapshot`, with these paths replaced or removed. A folder is removed only if that empties it. */
  async edit(
    snapshot: string,
    updates: ReadonlyMap<RawText, Entry | undefined>,
    writer: ObjectWriter,
  ): Promise<string> {
    const isPlain = await this.isPlain(snapshot);
    type Update = readonly [path: RawText[], entry: Entry | undefined];
    const editFolder = async (current: Entry | undefined, inside: readonly Update[]): Promise<Folder> => {
      const folder = new Map(await this.childrenOf(current));
      const byName = new Map<RawText, Update[]>();
      for (const [[name = "", ...rest], entry] of inside) {
        if (!byName.get(name)?.push([rest, entry])) byName.set(name, [[rest, entry]]);
      }
      const edits = [...byName].map(async ([name, all]) => {
        const entry = await editEntry(folder.get(name), all);
        if (entry) folder.set(name, entry);
        else folder.delete(name);
      });
      await Promise.all(edits);
      return folder;
    };
    const editEntry = async (current: Entry | undefined, all: readonly Update[]): Promise<Entry | undefined> => {
      const own = all.find(([path]) => path.length === 0);
      const wanted = own ? own[1] : current;
      if (wanted && wanted.type !== "folder") return wanted;
      const children = await editFolder(
        current,
        all.filter((update) => update !== own),
      );
      if (children.size === 0 && (isPlain || !wanted)) return undefined;
      const category = [...children.values()][0]?.category ?? "source";
      const id = writeFolder(children, writer, isPlain ? "never" : "if needed");
      return { ...(wanted ?? { type: "folder", category, mode: 0o755 }), id };
    };
    const root = await editFolder(
      rootEntry(snapshot),
      Array.from(updates, ([path, entry]) => [path.split("/"), entry]),
    );
    return writeFolder(root, writer, isPlain ? "never" : "always");
  }

  readonly #children = (entry: Entry | undefined): Promise<Folder> => this.childrenOf(entry);

  #decode(id: string): Promise<{ folder: Folder; hasManifest: boolean }> {
    const decoded = this.#decoded.get(id) ?? readFolder(this.store, id);
    this.#decoded.set(id, decoded);
    return decoded;
  }
}

export function rootEntry(snapshot: string): Entry {
  return { type: "folder", category: "source", mode: 0o755, id: snapshot };
}

/** Two folders are the same whatever they hold, since what they hold has paths of its own. */
export function isSame(a: Entry | undefined, b: Entry | undefined): boolean {
  return a?.type === b?.type && a?.mode === b?.mode && (a?.type === "folder" || a?.id === b?.id);
}

/** As far as a plain snapshot can tell, which has the content of files that a full one only lists. */
export function isSameToGit(a: Entry | undefined, b: Entry | undefined): boolean {
  if (!a || !b) return a === b;
  if (a.type === b.type) return gitMode(a) === gitMode(b) && (a.type === "folder" || a.id === b.id);
  return [a, b].some(({ type }) => type === "listed" || type === "large") && a.type !== "folder" && b.type !== "folder";
}

/** Writes one folder as a git tree, with a manifest for the entries that the tree does not describe in full. */
export function writeFolder(folder: Folder, writer: ObjectWriter, manifest: "always" | "if needed" | "never"): string {
  const rows: Row[] = [];
  const stored: [name: RawText, mode: string, id: string][] = [];
  for (const [name, entry] of folder) {
    const { type, category, mode, id, detail } = entry;
    const modeInGit = gitMode(entry);
    if (modeInGit) stored.push([name, modeInGit, id]);
    const isOrdinary = modeInGit && category === "source" && mode === usualMode(modeInGit) && detail === undefined;
    if (!isOrdinary || name === MANIFEST)
      rows.push([name, type, category, mode, modeInGit ? null : id, detail ?? null]);
  }
  if (manifest === "always" || (manifest === "if needed" && rows.length > 0)) {
    for (const item of stored) if (LIKE_MANIFEST.test(item[0])) item[0] += "~";
    rows.sort(([a], [b]) => (a < b ? -1 : 1));
    stored.push([MANIFEST, "100644", writer.add("blob", Buffer.from(JSON.stringify(rows)))]);
  }
  const key = (item: [name: RawText, mode: string, id: string]): string =>
    item[1] === "40000" ? `${item[0]}/` : item[0];
  stored.sort((a, b) => (key(a) < key(b) ? -1 : 1));
  const tree = Buffer.allocUnsafe(stored.reduce((sum, [name, mode]) => sum + mode.length + name.length + 22, 0));
  let offset = 0;
  for (const [name, mode, id] of stored) {
    offset += tree.write(`${mode} ${name}\0`, offset, "latin1");
    offset += tree.write(id, offset, "hex");
  }
  return writer.add("tree", tree);
}

async function readFolder(store: ObjectStore, tree: string): Promise<{ folder: Folder; hasManifest: boolean }> {
  const content = tree === EMPTY_TREE ? Buffer.alloc(0) : await store.read("tree", tree);
  const stored = new Map<RawText, Entry>();
  for (let offset = 0; offset < content.length; ) {
    const [space, end] = [content.indexOf(" ", offset), content.indexOf(0, offset)];
    const mode = content.toString("latin1", offset, space);
    const id = content.toString("hex", end + 1, end + 21);
    const entry: Entry = { type: GIT_TYPES[mode] ?? "file", category: "source", mode: usualMode(mode), id };
    stored.set(content.toString("latin1", space + 1, end), entry);
    offset = end + 21;
  }
  const manifest = stored.get(MANIFEST);
  if (!manifest) return { folder: stored, hasManifest: false };

  stored.delete(MANIFEST);
  const folder = new Map(
    [...stored].map(([name, entry]) => [LIKE_MANIFEST.test(name) ? name.slice(0, -1) : name, entry]),
  );
  const rows: Row[] = JSON.parse((await store.read("blob", manifest.id)).toString());
  for (const [name, type, category, mode, id, detail] of rows) {
    folder.set(name, { type, category, mode, id: id ?? folder.get(name)?.id ?? "", detail: detail ?? undefined });
  }
  return { folder, hasManifest: true };
}

function gitMode({ type, mode }: Entry): string | undefined {
  if (type === "file") return mode & 0o100 ? "100755" : "100644";
  return Object.keys(GIT_TYPES).find((modeInGit) => GIT_TYPES[modeInGit] === type);
}

function usualMode(modeInGit: string): number {
  if (modeInGit === "40000" || modeInGit === "100755") return 0o755;
  return GIT_TYPES[modeInGit] ? 0 : 0o644;
}

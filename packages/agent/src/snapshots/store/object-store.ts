import { createHash, hash, randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { promisify } from "node:util";
import { deflate, deflateSync, inflateSync } from "node:zlib";
import { textAt } from "../../environment/local-files.js";
import { Git } from "../../git/git.js";
import { SnapshotError } from "./snapshot-error.js";

type ObjectType = "blob" | "tree";

const FOLDERS = ["objects/pack", "refs", "info", "scratch", "locks", "owners", "scans", "large"];
/** This outranks every .gitattributes, should git be asked to read or write files through this repository. */
const ATTRIBUTES = "* -text -filter -ident !eol !working-tree-encoding !diff\n";
const FASTEST = { level: 1 };
/** Up to this many new objects get a file each, which needs no process. More go into a pack. */
const MAX_LOOSE_OBJECTS = 100;
const SMALL_OBJECT_BYTES = 1 << 14;
const BIG_OBJECT_BYTES = 1 << 20;
const BATCH_BYTES = 64 << 20;
const REMEMBERED_BYTES = 16 << 20;
const PACK_TYPES = { tree: 2, blob: 3 };

/** A bare git repository of our own, used with none of the user's configuration. */
export class ObjectStore {
  readonly folder: string;
  readonly git: Git;
  #batch: { readonly ids: Set<string>; readonly contents: Promise<Map<string, Buffer>> } | undefined;
  /** Packed objects that it has read. Merges compare the same folders again and again, at a process for each level. */
  readonly #remembered = new Map<string, Buffer>();
  #rememberedBytes = 0;

  constructor(folder: string) {
    const { PATH } = process.env;
    this.folder = folder;
    this.git = new Git(folder, { PATH }, { GIT_DIR: folder, GIT_CONFIG_NOSYSTEM: "1", GIT_ATTR_NOSYSTEM: "1" });
  }

  /** Makes whatever the store lacks. */
  static open(folder: string): ObjectStore {
    const store = new ObjectStore(folder);
    for (const name of FOLDERS) mkdirSync(join(folder, name), { recursive: true, mode: 0o700 });
    if (existsSync(join(folder, "HEAD"))) return store;
    store.put("info/attributes", ATTRIBUTES);
    store.put("HEAD", "ref: refs/heads/main\n");
    return store;
  }

  /** Writes a file of the store in one step, as other processes may be reading it. */
  put(name: string, content: string | Buffer): void {
    const path = join(this.folder, name);
    const scratch = join(dirname(path), `tmp_obj_${randomUUID()}`);
    try {
      writeFileSync(scratch, content);
      renameSync(scratch, path);
    } catch (error) {
      rmSync(scratch, { force: true });
      throw error;
    }
  }

  /** An object's content. Reads of packed objects that are asked for together share one process. */
  async read(type: ObjectType, id: string): Promise<Buffer> {
    const atHand = this.#remembered.get(id) ?? this.#readLoose(id);
    const content = atHand ?? (await this.#readPacked(id));
    // Some objects are hard links into a repository that a model can write to.
    if (!content || objectId(type, content) !== id)
      throw new SnapshotError(`A part of a snapshot (${id}) is missing from ${this.folder}, or damaged.`);
    if (!atHand && content.length < BIG_OBJECT_BYTES) this.#remember(id, content);
    return content;
  }

  /** The sizes of those objects that the store has. */
  async sizes(names: Iterable<string>): Promise<Map<string, number>> {
    const wanted = [...names];
    const sizes = await this.sizesInOrder(wanted);
    return new Map(
      wanted.map((name, index) => [name, sizes[index] ?? Number.NaN] as const).filter(([, size]) => size >= 0),
    );
  }

  /** The size of each object, or NaN where the store lacks it. */
  async sizesInOrder(names: readonly string[]): Promise<number[]> {
    if (names.length === 0) return [];
    const input = `${names.join("\n")}\n`;
    const output = await this.git.text(["cat-file", "--batch-check=%(objectsize)", "--buffer"], { input });
    return output.split("\n").map(Number);
  }

  /** Writes all that `tips` reach and `known` do not into a pack in `objects`, and gives its name, if there is one. */
  async pack(
    objects: string,
    tips: readonly string[],
    known: readonly string[],
    flags: string[] = [],
  ): Promise<string> {
    // History that was borrowed from a shallow clone ends at commits whose parents were never here.
    const ends = textAt(join(this.folder, "info/shallow")).split("\n").filter(Boolean);
    const parentOf = (commit: string): string => `${commit}^^{commit}`;
    const present = await this.sizes([...tips, ...known, ...ends, ...ends.map(parentOf)]);
    const lines = [
      ...ends.filter((id) => present.has(id) && !present.has(parentOf(id))).map((id) => `--shallow ${id}`),
      ...tips.filter((id) => present.has(id)),
      ...known.filter((id) => present.has(id)).map((id) => `^${id}`),
    ];
    const options = ["--revs", "--non-empty", "--quiet", "--window=0", "--delta-base-offset", "--missing=allow-any"];
    const input = lines.map((line) => `${line}\n`).join("");
    if (objects === join(this.folder, "objects"))
      return this.git.text(["pack-objects", ...options, ...flags, join(objects, "pack/pack")], { input });
    // Git writes a pack among its own objects first, and cannot move it from there to another disk.
    const env = { GIT_OBJECT_DIRECTORY: objects, GIT_ALTERNATE_OBJECT_DIRECTORIES: "objects" };
    return this.git.text(["pack-objects", ...options, ...flags, join(objects, "pack/pack")], { input, env });
  }

  #remember(id: string, content: Buffer): void {
    if (this.#rememberedBytes > REMEMBERED_BYTES) {
      this.#remembered.clear();
      this.#rememberedBytes = 0;
    }
    // A copy, since a view would keep all of git's output alive.
    this.#remembered.set(id, Buffer.from(content));
    this.#rememberedBytes += content.length;
  }

  #readLoose(id: string): Buffer | undefined {
    try {
      const object = inflateSync(readFileSync(join(this.folder, looseName(id))));
      return object.subarray(object.indexOf(0) + 1);
    } catch {
      // Git looks next, and says what is wrong.
      return undefined;
    }
  }

  async #readPacked(id: string): Promise<Buffer | undefined> {
    if (!this.#batch) {
      const ids = new Set<string>();
      const contents = setImmediate().then(() => {
        this.#batch = undefined;
        return this.#catFile([...ids]);
      });
      this.#batch = { ids, contents };
    }
    this.#batch.ids.add(id);
    return (await this.#batch.contents).get(id);
  }

  async #catFile(ids: readonly string[]): Promise<Map<string, Buffer>> {
    const output = await this.git.bytes(["cat-file", "--batch", "--buffer"], { input: `${ids.join("\n")}\n` });
    const contents = new Map<string, Buffer>();
    let offset = 0;
    for (const id of ids) {
      const start = output.indexOf("\n", offset) + 1;
      const size = output.toString("latin1", offset, start - 1).split(" ")[2];
      if (size !== undefined) contents.set(id, output.subarray(start, start + Number(size)));
      offset = size === undefined ? start : start + Number(size) + 1;
    }
    return contents;
  }
}

/** New objects on their way into a store. They are there once `flush` has resolved. */
export class ObjectWriter {
  readonly #store: ObjectStore;
  readonly #pending = new Map<string, { readonly type: ObjectType; readonly content: Buffer }>();
  #bytes = 0;

  constructor(store: ObjectStore) {
    this.#store = store;
  }

  /** Whether it holds enough in memory to be flushed. */
  get isFull(): boolean {
    return this.#bytes > BATCH_BYTES;
  }

  add(type: ObjectType, content: Buffer): string {
    const id = objectId(type, content);
    this.#pending.set(id, { type, content });
    this.#bytes += content.length;
    return id;
  }

  async flush(): Promise<void> {
    const store = this.#store;
    const isWorthAsking = this.#pending.size > MAX_LOOSE_OBJECTS || this.#bytes > BIG_OBJECT_BYTES;
    const known = await store.sizes(isWorthAsking ? this.#pending.keys() : []);
    const objects = [...this.#pending].filter(([id]) => !known.has(id));
    const packed: Buffer[] = [];
    for (const [id, { type, content }] of objects) {
      if (objects.length > MAX_LOOSE_OBJECTS && content.length < BIG_OBJECT_BYTES) {
        packed.push(Buffer.concat([packHeader(type, content.length), deflateSync(content, FASTEST)]));
      } else if (!existsSync(join(store.folder, looseName(id)))) {
        const object = Buffer.concat([Buffer.from(`${type} ${content.length}\0`), content]);
        ensureFolder(join(store.folder, dirname(looseName(id))));
        store.put(looseName(id), await promisify(deflate)(object, FASTEST));
      }
    }
    if (packed.length > 0) await store.git.text(["index-pack", "--stdin"], { input: packOf(packed) });
    this.#pending.clear();
    this.#bytes = 0;
  }
}

export function sha1(content: string | Buffer): string {
  return hash("sha1", content);
}

function objectId(type: ObjectType, content: Buffer): string {
  const header = `${type} ${content.length}\0`;
  // Making a `Hash` costs more than copying a small object.
  if (content.length < SMALL_OBJECT_BYTES) return sha1(Buffer.concat([Buffer.from(header), content]));
  return createHash("sha1").update(header).update(content).digest("hex");
}

function looseName(id: string): string {
  return `objects/${id.slice(0, 2)}/${id.slice(2)}`;
}

/** Makes no parent, so that a store which has been deleted is not half made again. */
function ensureFolder(path: string): void {
  if (existsSync(dirname(path))) mkdirSync(path, { recursive: true });
}

/** The formats are those of gitformat-pack(5). */
function packHeader(type: ObjectType, size: number): Buffer {
  const bytes = [(PACK_TYPES[type] << 4) | (size & 0x0f)];
  for (let rest = size >>> 4; rest > 0; rest >>>= 7) bytes.push(rest & 0x7f);
  return Buffer.from(bytes.map((byte, index) => (index < bytes.length - 1 ? byte | 0x80 : byte)));
}

function packOf(objects: readonly Buffer[]): Buffer {
  const header = Buffer.from("PACK\0\0\0\x02\0\0\0\0");
  header.writeUInt32BE(objects.length, 8);
  const body = Buffer.concat([header, ...objects]);
  return Buffer.concat([body, Buffer.from(sha1(body), "hex")]);
}

import { mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { Database } from "./database.js";
import type { Journal, JournalEntry, JournalFormat, JournalInfo } from "./journal.js";
import { type Claim, Locks } from "./locks.js";
import { newId } from "./new-id.js";
import { ProjectMemory } from "./project-memory.js";
import { migrate } from "./schema.js";
import { explain, StoreError } from "./store-error.js";
import { StoredJournal } from "./stored-journal.js";

/** A new journal. Its first records are committed with it, so nobody sees it empty. */
export interface NewJournal<R> {
  readonly id?: string;
  /** The journal whose claim covers this one, and with which it is deleted. */
  readonly parentId?: string;
  readonly records: readonly [R, ...R[]];
}

/** The next records of a journal that another store holds. */
export interface CopiedRecords<R> {
  readonly id: string;
  readonly parentId?: string;
  readonly entries: readonly Pick<JournalEntry<R>, "at" | "record">[];
}

/** Which journals to list. Without `parentId`, those that have no parent. */
export interface ListOptions {
  readonly parentId?: string;
  /** Only those whose summary has these fields. */
  readonly having?: Readonly<Record<string, string>>;
  readonly limit?: number;
  readonly offset?: number;
}

/** Something left for a journal's owner. The owner checks its shape, as any process may have sent it. */
export interface InboxMessage {
  readonly id: number;
  readonly body: unknown;
}

interface JournalRow {
  id: string;
  kind: string;
  parent_id: string | null;
  created_at: number;
  updated_at: number;
  summary: string;
}

const BUSY_TIMEOUT_MS = 60_000;

const SELECT_INFO = `
  SELECT id, kind, parent_id, created_at, summary,
         (SELECT at FROM records WHERE journal = key ORDER BY seq DESC LIMIT 1) AS updated_at
  FROM journals`;

const FAMILY = `
  WITH RECURSIVE family (member) AS (SELECT ? UNION SELECT id FROM journals JOIN family ON parent_id = member)
  SELECT member FROM family`;

/** The journals under one home folder. Any number of processes may have it open. */
export class Store {
  readonly home: string;
  readonly #database: Database;
  readonly #locks: Locks;

  private constructor(home: string, database: Database, locks: Locks) {
    this.home = home;
    this.#database = database;
    this.#locks = locks;
  }

  /** Opens `attractor.db` in `folder`, creating both if need be. This is what loads SQLite's native addon. */
  static async open(folder: string): Promise<Store> {
    const home = resolve(folder);
    try {
      mkdirSync(join(home, "locks"), { recursive: true, mode: 0o700 });
    } catch (error) {
      throw explain(error, home);
    }
    const { default: driver } = await import("libsql");
    const database = new Database(driver, join(home, "attractor.db"), BUSY_TIMEOUT_MS);
    try {
      await migrate(database);
    } catch (error) {
      database.close();
      throw error;
    }
    return new Store(home, database, new Locks(driver, join(home, "locks")));
  }

  /** Starts a journal. */
  create<R, S>(format: JournalFormat<R, S>, { id = newId(), parentId, records }: NewJournal<R>): Journal<R> {
    return this.#database.commit(true, () => {
      const [row] = this.#database.all<{ key: number }>(
        "INSERT OR IGNORE INTO journals (id, kind, parent_id, created_at) VALUES (?, ?, ?, ?) RETURNING key",
        id,
        format.kind,
        parentId ?? null,
        Date.now(),
      );
      if (!row) throw new StoreError("exists", `There is already a journal with the id ${id}.`);
      const journal = new StoredJournal(this.#database, format, id, row.key);
      for (const record of records) journal.insert(record);
      return journal;
    });
  }

  /** Appends records that were written in another store, with their times. The journal is started if need be. */
  copyIn<R, S>(format: JournalFormat<R, S>, { id, parentId, entries }: CopiedRecords<R>): void {
    const [first] = entries;
    if (!first) return;
    this.#database.commit(false, () => {
      const [row] = this.#database.all<{ key: number }>(
        `INSERT INTO journals (id, kind, parent_id, created_at) VALUES (?, ?, ?, ?)
         ON CONFLICT (id) DO UPDATE SET kind = kind WHERE kind = excluded.kind RETURNING key`,
        id,
        format.kind,
        parentId ?? null,
        first.at,
      );
      if (!row) throw new StoreError("exists", `There is already a journal of another kind with the id ${id}.`);
      const journal = new StoredJournal(this.#database, format, id, row.key);
      for (const { record, at } of entries) journal.insert(record, at);
    });
  }

  /** The journal of this kind with exactly this id. */
  journal<R, S>(format: JournalFormat<R, S>, id: string): Journal<R> | undefined {
    const sql = "SELECT key FROM journals WHERE id = ? AND kind = ?";
    const [row] = this.#database.all<{ key: number }>(sql, id, format.kind);
    return row && new StoredJournal(this.#database, format, id, row.key);
  }

  /** The journal with this id, or else the one parentless journal whose id starts with it. */
  find(idOrPrefix: string): JournalInfo | undefined {
    const [exact] = this.#select("WHERE id = ?", idOrPrefix);
    if (exact || idOrPrefix === "") return exact;
    const matches = this.#select("WHERE parent_id IS NULL AND instr(id, ?) = 1 LIMIT 5", idOrPrefix);
    if (matches.length <= 1) return matches[0];
    const ids = matches.map(({ id }) => id).join(", ");
    throw new StoreError("ambiguous", `More than one id starts with "${idOrPrefix}" (${ids}). Type more of it.`);
  }

  /** What is known of the journal of this kind with exactly this id. */
  info<R, S>(format: JournalFormat<R, S>, id: string): JournalInfo<S> | undefined {
    return this.#select<S>("WHERE id = ? AND kind = ?", id, format.kind)[0];
  }

  /** Journals of one kind, newest first. */
  list<R, S>(format: JournalFormat<R, S>, options: ListOptions = {}): JournalInfo<S>[] {
    const { parentId = null, having = {}, limit = -1, offset = 0 } = options;
    const fields = Object.entries(having);
    const tests = " AND summary ->> ? = ?".repeat(fields.length);
    const clause = `WHERE parent_id IS ? AND kind = ?${tests} ORDER BY key DESC LIMIT ? OFFSET ?`;
    return this.#select(clause, parentId, format.kind, ...fields.flat(), limit, offset);
  }

  /** The `order` of the latest record in a journal or in any below it. It is 0 if there is no such journal. */
  latestOrder(id: string): number {
    const latest = "SELECT rowid FROM records WHERE journal = key ORDER BY seq DESC LIMIT 1";
    const sql = `SELECT max((${latest})) AS latest FROM journals WHERE id IN (${FAMILY})`;
    return this.#database.all<{ latest: number | null }>(sql, id)[0]?.latest ?? 0;
  }

  /** The journals of one kind at any depth below `id`, oldest first. */
  descendants<R, S>(format: JournalFormat<R, S>, id: string): JournalInfo<S>[] {
    return this.#select(`WHERE parent_id IN (${FAMILY}) AND kind = ? ORDER BY key`, id, format.kind);
  }

  /** Deletes a journal with all that is below it. Refused while it has an owner. */
  delete(id: string): void {
    const claim = this.claim(id);
    try {
      this.#database.commit(true, () => {
        this.#database.run(
          `DELETE FROM records WHERE journal IN (SELECT key FROM journals WHERE id IN (${FAMILY}))`,
          id,
        );
        this.#database.run(`DELETE FROM inbox WHERE journal_id IN (${FAMILY})`, id);
        this.#database.run(`DELETE FROM journals WHERE id IN (${FAMILY})`, id);
      });
      this.#locks.remove(id);
    } finally {
      claim.release();
    }
  }

  /**
   * Becomes the one owner of a journal, and of all that share its topmost ancestor. The journal need not exist yet,
   * so any name can be claimed.
   */
  claim(id: string): Claim {
    const claim = this.#locks.acquire(this.#rootOf(id));
    if (claim) return claim;
    throw new StoreError("owned", `${id} is in use by a running process. Wait for it to end, or stop it.`);
  }

  /** Whether a live process, this one included, owns the journal. */
  isClaimed(id: string): boolean {
    return this.#locks.isHeld(this.#rootOf(id));
  }

  /**
   * Leaves a JSON message for a journal's present or next owner. `check` may read the store and throw, and no other
   * process writes between it and the message.
   */
  send(id: string, body: unknown, check?: () => void): void {
    this.#database.commit(true, () => {
      check?.();
      this.#database.run("INSERT INTO inbox (journal_id, data) VALUES (?, ?)", id, JSON.stringify(body));
    });
  }

  /** The messages that no record has consumed, oldest first. */
  inbox(id: string): InboxMessage[] {
    return this.#database
      .all<{ id: number; data: string }>("SELECT id, data FROM inbox WHERE journal_id = ? ORDER BY id", id)
      .map((row) => ({ id: row.id, body: JSON.parse(row.data) }));
  }

  /** Removes a message that no record will consume. */
  discard(messageId: number): void {
    this.#database.run("DELETE FROM inbox WHERE id = ?", messageId);
  }

  /** What has been learned in a project. Runs name theirs by its folder's real path. */
  memory(project: string): ProjectMemory {
    return new ProjectMemory(this.#database, project);
  }

  /** Releases every claim and closes the database. */
  close(): void {
    this.#locks.releaseAll();
    this.#database.close();
  }

  #rootOf(id: string): string {
    const [row] = this.#database.all<{ parent_id: string | null }>("SELECT parent_id FROM journals WHERE id = ?", id);
    return row?.parent_id ? this.#rootOf(row.parent_id) : id;
  }

  #select<S>(clause: string, ...parameters: (string | number | null)[]): JournalInfo<S>[] {
    return this.#database.all<JournalRow>(`${SELECT_INFO} ${clause}`, ...parameters).map((row) => ({
      id: row.id,
      kind: row.kind,
      parentId: row.parent_id ?? undefined,
      createdAt: row.created_at,
      updatedAt: row.updated_at,
      summary: JSON.parse(row.summary),
    }));
  }
}

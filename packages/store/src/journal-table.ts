import type { Database } from "./database.js";
import type { JournalInfo } from "./journal.js";

interface JournalRow {
  id: string;
  kind: string;
  parent_id: string | null;
  created_at: number;
  updated_at: number;
  summary: string;
}

interface JournalQuery {
  readonly parentId: string | null;
  readonly having: Readonly<Record<string, string>>;
  readonly limit: number;
  readonly offset: number;
}

const SELECT_INFO = `
  SELECT id, kind, parent_id, created_at, summary,
         (SELECT at FROM records WHERE journal = key ORDER BY seq DESC LIMIT 1) AS updated_at
  FROM journals`;

/** The ids of a journal and of all below it. */
const SUBTREE = `
  WITH RECURSIVE subtree (member) AS (SELECT ? UNION SELECT id FROM journals JOIN subtree ON parent_id = member)
  SELECT member FROM subtree`;

/** Which journals there are, and how they descend from each other. A journal's `key` is what its records are kept under. */
export class JournalTable {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  /** Gives the new journal's key, or nothing if the id is taken. */
  add(kind: string, id: string, parentId: string | undefined, createdAt: number): number | undefined {
    const sql = "INSERT OR IGNORE INTO journals (id, kind, parent_id, created_at) VALUES (?, ?, ?, ?) RETURNING key";
    return this.#database.all<{ key: number }>(sql, id, kind, parentId ?? null, createdAt)[0]?.key;
  }

  keyOf(kind: string, id: string): number | undefined {
    return this.#database.all<{ key: number }>("SELECT key FROM journals WHERE id = ? AND kind = ?", id, kind)[0]?.key;
  }

  withId<S>(id: string): JournalInfo<S> | undefined {
    return this.#select<S>("WHERE id = ?", id)[0];
  }

  /** A few of the journals that have no parent, and whose id starts with this. */
  withPrefix(prefix: string): JournalInfo[] {
    return this.#select("WHERE parent_id IS NULL AND instr(id, ?) = 1 LIMIT 5", prefix);
  }

  newest<S>(kind: string, { parentId, having, limit, offset }: JournalQuery): JournalInfo<S>[] {
    const fields = Object.entries(having);
    const tests = " AND summary ->> ? = ?".repeat(fields.length);
    const clause = `WHERE parent_id IS ? AND kind = ?${tests} ORDER BY key DESC LIMIT ? OFFSET ?`;
    return this.#select(clause, parentId, kind, ...fields.flat(), limit, offset);
  }

  below<S>(kind: string, id: string): JournalInfo<S>[] {
    return this.#select(`WHERE parent_id IN (${SUBTREE}) AND kind = ? ORDER BY key`, id, kind);
  }

  rootOf(id: string): string {
    const [row] = this.#database.all<{ parent_id: string | null }>("SELECT parent_id FROM journals WHERE id = ?", id);
    return row?.parent_id ? this.rootOf(row.parent_id) : id;
  }

  latestOrder(id: string): number {
    const latest = "SELECT rowid FROM records WHERE journal = key ORDER BY seq DESC LIMIT 1";
    const sql = `SELECT max((${latest})) AS latest FROM journals WHERE id IN (${SUBTREE})`;
    return this.#database.all<{ latest: number | null }>(sql, id)[0]?.latest ?? 0;
  }

  /** Deletes a journal and all below it, with their records and messages, within a commit that the caller has begun. */
  deleteSubtree(id: string): void {
    this.#database.run(`DELETE FROM records WHERE journal IN (SELECT key FROM journals WHERE id IN (${SUBTREE}))`, id);
    this.#database.run(`DELETE FROM inbox WHERE journal_id IN (${SUBTREE})`, id);
    this.#database.run(`DELETE FROM journals WHERE id IN (${SUBTREE})`, id);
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

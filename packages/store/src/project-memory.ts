import type { Database } from "./database.js";
import { queryOf, sayTheSame, termsOf } from "./search-terms.js";

/** Something that a stage learned. */
interface NewMemoryEntry {
  readonly kind: "decision" | "discovery" | "fix";
  readonly text: string;
  /** Whether the work that it came from passed a check. If not, it is only a model's word. */
  readonly verified: boolean;
  readonly runId: string;
  readonly node: string;
}

/** An entry as it is kept. An id is never used again, and `createdAt` is in milliseconds since the epoch. */
export interface MemoryEntry extends NewMemoryEntry {
  readonly id: number;
  readonly createdAt: number;
}

type EntryRow = Omit<MemoryEntry, "verified"> & { verified: number };

const COLUMNS = "id, kind, text, verified, run_id AS runId, node, created_at AS createdAt";
/** How many of the best matches are compared with a new entry. */
const LIKELY_TWINS = 20;

/** What has been learned in one project. Any process may write to it. */
export class ProjectMemory {
  readonly project: string;
  readonly #database: Database;

  /** @internal */
  constructor(database: Database, project: string) {
    this.#database = database;
    this.project = project;
  }

  /**
   * Keeps an entry, in place of those that say nearly the same and of the one that it `replaces`. An entry that is not
   * verified never displaces one that is. It returns the entry that now holds the knowledge.
   */
  add(entry: NewMemoryEntry, { replaces }: { readonly replaces?: number } = {}): MemoryEntry {
    // SQLite's driver would cut the text at a NUL.
    const text = entry.text.replaceAll("\0", " ");
    return this.#database.commit(true, () => {
      const twins = this.search(text, LIKELY_TWINS).filter((other) => sayTheSame(other.text, text));
      const outranks = (other: MemoryEntry): boolean => other.verified && !entry.verified;
      const kept = twins.find((twin) => outranks(twin) || (twin.text === text && twin.verified === entry.verified));
      const named = replaces === undefined ? [] : this.#select("memories WHERE project = ? AND id = ?", replaces);
      for (const other of [...twins, ...named]) {
        if (other.id !== kept?.id && !outranks(other)) this.#delete("id = ?", other.id);
      }
      return kept ?? this.#insert({ ...entry, text });
    });
  }

  /** The entries, newest first. */
  list(limit = -1): MemoryEntry[] {
    return this.#select("memories WHERE project = ? ORDER BY id DESC LIMIT ?", limit);
  }

  /** The entries that share words with a text, best first. Any text will do: nothing in it is an operator. */
  search(text: string, limit = -1): MemoryEntry[] {
    const query = queryOf(text);
    if (query === undefined) return [];
    // CROSS JOIN makes SQLite ask the index once, and not once for each of the project's entries.
    return this.#select(
      `memory_index CROSS JOIN memories ON id = memory_index.rowid
       WHERE project = ? AND memory_index MATCH ? ORDER BY bm25(memory_index), id DESC LIMIT ?`,
      query,
      limit,
    );
  }

  /** Deletes an entry, and says whether this project had it. */
  forget(id: number): boolean {
    return this.#database.commit(true, () => this.#delete("id = ?", id)) > 0;
  }

  /** Deletes every entry, and says how many there were. */
  forgetAll(): number {
    return this.#database.commit(true, () => this.#delete("true"));
  }

  #insert({ kind, text, verified, runId, node }: NewMemoryEntry): MemoryEntry {
    const createdAt = Date.now();
    const [row] = this.#database.all<{ id: number }>(
      "INSERT INTO memories (project, kind, text, verified, run_id, node, created_at) VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id",
      ...[this.project, kind, text, Number(verified), runId, node, createdAt],
    );
    if (!row) throw new Error("SQLite gave the new entry no id.");
    this.#database.run("INSERT INTO memory_index (rowid, terms) VALUES (?, ?)", row.id, termsOf(text).join(" "));
    return { id: row.id, kind, text, verified, runId, node, createdAt };
  }

  #delete(condition: string, ...parameters: number[]): number {
    const sql = `DELETE FROM memories WHERE project = ? AND ${condition} RETURNING id`;
    const gone = this.#database.all<{ id: number }>(sql, this.project, ...parameters);
    for (const { id } of gone) this.#database.run("DELETE FROM memory_index WHERE rowid = ?", id);
    return gone.length;
  }

  /** The first parameter of `source` is the project. */
  #select(source: string, ...parameters: (string | number)[]): MemoryEntry[] {
    return this.#database
      .all<EntryRow>(`SELECT ${COLUMNS} FROM ${source}`, this.project, ...parameters)
      .map((row) => ({ ...row, verified: row.verified === 1 }));
  }
}

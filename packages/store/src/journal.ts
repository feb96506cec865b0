import { randomBytes } from "node:crypto";

/** How one kind of journal, such as a run or a session, is stored. */
export interface JournalFormat<R, S> {
  readonly kind: string;
  /** Stored with each record. A record with a higher version is refused. */
  readonly version: number;
  /**
   * Folds a record into the journal's summary, which is saved in the same commit so that lists need not read records.
   * Returning `summary` itself skips the write.
   */
  summarize(summary: S | undefined, record: R): S;
  /** Converts a record that an earlier version wrote. */
  upgrade?(record: unknown, version: number): R;
}

/** A record with its position, counted from 1, and its time in milliseconds since the epoch. */
export interface JournalEntry<R> {
  readonly seq: number;
  /** Higher for a later commit, in whichever journal of the store. */
  readonly order: number;
  readonly at: number;
  readonly record: R;
}

/** How a record is committed. */
export interface AppendOptions {
  /** Wait for the disk. Any commit survives the death of the process; a synced one also survives a power cut. */
  readonly sync?: boolean;
  /** An inbox message that this record deals with. It is removed in the same commit. */
  readonly consumes?: number;
}

/** An append-only list of JSON records. Only the holder of the journal's claim may append. */
export interface Journal<R> {
  readonly id: string;
  append(record: R, options?: AppendOptions): JournalEntry<R>;
  /** The entries after `afterSeq`, read a page at a time. */
  read(afterSeq?: number): Iterable<JournalEntry<R>>;
}

/** What is known of a journal without reading its records. */
export interface JournalInfo<S = unknown> {
  readonly id: string;
  readonly kind: string;
  readonly parentId: string | undefined;
  readonly createdAt: number;
  readonly updatedAt: number;
  readonly summary: S;
}

/** A journal id. It is random from its first character, so that a short prefix names it. */
export function newId(): string {
  return randomBytes(7).toString("hex");
}

/** A journal that lasts as long as the process. Using it loads no native code. */
export class InMemoryJournal<R> implements Journal<R> {
  readonly id: string;
  readonly #entries: JournalEntry<R>[] = [];

  constructor(id: string = newId(), records: Iterable<R> = []) {
    this.id = id;
    for (const record of records) this.append(record);
  }

  append(record: R): JournalEntry<R> {
    const seq = this.#entries.length + 1;
    const entry = { seq, order: seq, at: Date.now(), record };
    this.#entries.push(entry);
    return entry;
  }

  read(afterSeq = 0): JournalEntry<R>[] {
    return this.#entries.slice(afterSeq);
  }
}

import type { Store } from "@attractor/store";
import type { Checkpoint } from "../git/checkpoint.js";
import {
  FORMATS,
  folderOf,
  INDEX_FILE,
  type IndexedJournal,
  pageStart,
  readIndex,
  readIndexed,
  toPages,
} from "../git/journal-pages.js";
import type { Repository } from "../git/repository.js";

/** The sessions and child runs in an attempt's store, on their way from one checkpoint and to the next. */
export class StageJournals {
  readonly #store: Store;
  readonly #runId: string;
  /** Every journal that the cursor's checkpoint has, those of earlier stages too. */
  #index = new Map<string, IndexedJournal>();

  constructor(store: Store, runId: string) {
    this.#store = store;
    this.#runId = runId;
  }

  /** Brings these journals, and all below them, into the store. */
  async restore(repository: Repository, checkpoint: Checkpoint, ids: readonly string[]): Promise<void> {
    const wanted = new Set(ids);
    for (const journal of await readIndex(repository, checkpoint)) {
      this.#index.set(journal.id, journal);
      if (!wanted.has(journal.id) && !wanted.has(journal.parentId ?? "")) continue;
      wanted.add(journal.id);
      const { format, ...copied } = await readIndexed(repository, checkpoint, journal);
      this.#store.copyIn(format, copied);
    }
  }

  /** The pages that have grown. They count as grown until `markSaved` is called. */
  changed(): { ids: string[]; count: number; files: [string, string][]; markSaved(): void } {
    const index = new Map(this.#index);
    const ids: string[] = [];
    const files: [string, string][] = [];
    for (const format of FORMATS) {
      for (const { id, kind, parentId } of this.#store.descendants(format, this.#runId)) {
        ids.push(id);
        const known = index.get(id)?.length ?? 0;
        const start = pageStart(known);
        const entries = [...(this.#store.journal(format, id)?.read(start) ?? [])];
        if (start + entries.length === known) continue;
        index.set(id, { id, kind, parentId, length: start + entries.length });
        files.push(...toPages(folderOf(id), start, entries));
      }
    }
    if (files.length > 0) files.push([INDEX_FILE, JSON.stringify([...index.values()])]);
    const markSaved = (): void => {
      this.#index = index;
    };
    return { ids, count: index.size, files, markSaved };
  }
}

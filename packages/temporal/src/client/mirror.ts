import { mkdirSync } from "node:fs";
import { type RunRecord, runFormat } from "@attractor/pipeline/internal/driver";
import type { Claim, Journal, Store } from "@attractor/store";
import {
  type AnyRecord,
  type CopiedJournal,
  FILES_FOLDER,
  fromLines,
  PENDING_FILE,
  readIndex,
  readIndexed,
  readRunJournal,
} from "../git/journal-pages.js";
import type { Heads } from "../git/remote.js";
import type { Repository } from "../git/repository.js";
import type { Entry, JournalTail } from "../protocol.js";

/** A run's journals in the client's temporary store, so that it is read by the code that reads a local run. */
export class Mirror {
  readonly store: Store;
  /** How many records of the run's journal it has. */
  length = 0;
  readonly #repository: Repository;
  readonly #runId: string;
  readonly #runDir: string;
  readonly #lengths = new Map<string, number>();
  readonly #readCommits = new Set<string>();
  /** The records that stages have written, which are taken from a checkpoint or the workflow, whichever is first. */
  readonly #stageRecords = new Set<string>();
  readonly #running = new Set<number>();
  #lastAt = 0;
  #claim: Claim | undefined;

  constructor(store: Store, repository: Repository, runId: string, runDir: string) {
    this.store = store;
    this.#repository = repository;
    this.#runId = runId;
    this.#runDir = runDir;
  }

  /** The journal of the run, or of one of its child runs. */
  journalOf(runId = this.#runId): Journal<RunRecord> {
    const journal = this.store.journal(runFormat, runId);
    if (!journal) throw new Error(`Run ${runId} has no journal.`);
    return journal;
  }

  /** A run whose journal has no end, and no owner, is shown as interrupted. */
  setAlive(isAlive: boolean): void {
    const needsOwner = isAlive && this.store.info(runFormat, this.#runId)?.summary.status === "running";
    if (!needsOwner) this.#claim?.release();
    this.#claim = needsOwner ? (this.#claim ?? this.store.claim(this.#runId)) : undefined;
  }

  async update(heads: Heads, journal: JournalTail): Promise<void> {
    const entries = await readRunJournal(this.#repository, heads, journal, this.length);
    this.length += entries.length;
    for (const { record } of entries) this.#follow(record);
    const own = [...entries, ...(await this.#pending(heads))].flatMap((entry) => this.#admitted(entry));
    const below = await this.#journalsBelow(heads);
    this.#copyInOrder([...below, { id: this.#runId, format: runFormat, entries: own }]);
  }

  /** Puts together the run folder from what each cursor has saved of it. */
  async writeRunFolder({ checkpoints }: Heads): Promise<void> {
    mkdirSync(this.#runDir, { recursive: true, mode: 0o700 });
    const commits = [...checkpoints.values()].map(({ commit }) => commit);
    for (const tree of await this.#repository.treesOf(commits, FILES_FOLDER)) {
      await this.#repository.writeOut(tree, this.#runDir);
    }
  }

  #follow(record: RunRecord): void {
    if (record.type === "run_ended") this.#running.clear();
    for (const notice of record.type === "step" ? record.notices : []) {
      if (notice.type === "stage_started") this.#running.add(notice.serial);
      else if ("serial" in notice && notice.type !== "stage_retrying") this.#running.delete(notice.serial);
    }
  }

  /** What running stages have written so far, which the workflow is given only when they end. */
  async #pending({ checkpoints }: Heads): Promise<Entry[]> {
    const working = [...checkpoints.values()].filter(({ stage }) => stage && this.#running.has(stage.serial));
    const files = await this.#repository.read(working.map(({ commit }) => `${commit}:${PENDING_FILE}`));
    return files.flatMap((file) => fromLines(file?.content)).filter(({ record }) => record.type !== "memo");
  }

  #admitted({ id, at, record }: Entry): Entry[] {
    if (id !== undefined && this.#stageRecords.has(id)) return [];
    if (id !== undefined) this.#stageRecords.add(id);
    this.#lastAt = Math.max(this.#lastAt, at);
    const local = "settings" in record ? { ...record, settings: { ...record.settings, runDir: this.#runDir } } : record;
    return [{ at: this.#lastAt, record: local }];
  }

  async #journalsBelow({ checkpoints }: Heads): Promise<CopiedJournal[]> {
    const journals: CopiedJournal[] = [];
    for (const checkpoint of checkpoints.values()) {
      if (this.#readCommits.has(checkpoint.commit)) continue;
      this.#readCommits.add(checkpoint.commit);
      for (const indexed of await readIndex(this.#repository, checkpoint)) {
        const known = this.#lengths.get(indexed.id) ?? 0;
        if (indexed.length <= known) continue;
        this.#lengths.set(indexed.id, indexed.length);
        journals.push(await readIndexed(this.#repository, checkpoint, indexed, known));
      }
    }
    return journals;
  }

  /** A store tells events in the order of their commits. The run's own journal goes last where times are equal. */
  #copyInOrder(journals: readonly CopiedJournal[]): void {
    const records = journals.flatMap((journal) => {
      let latest = 0;
      return journal.entries.map((entry) => {
        latest = Math.max(latest, entry.at);
        return { journal, entry, latest };
      });
    });
    const stretches: { journal: CopiedJournal; entries: Entry<AnyRecord>[] }[] = [];
    for (const { journal, entry } of records.sort((a, b) => a.latest - b.latest)) {
      if (stretches.at(-1)?.journal !== journal) stretches.push({ journal, entries: [] });
      stretches.at(-1)?.entries.push(entry);
    }
    for (const { journal, entries } of stretches) this.store.copyIn(journal.format, { ...journal, entries });
  }
}

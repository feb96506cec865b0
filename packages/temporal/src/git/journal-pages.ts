import { type SessionRecord, sessionFormat } from "@attractor/agent/internal";
import { type RunRecord, runFormat } from "@attractor/pipeline/internal/driver";
import type { CopiedRecords, JournalFormat } from "@attractor/store";
import type { Entry, JournalTail } from "../protocol.js";
import type { Checkpoint } from "./checkpoint.js";
import type { Heads } from "./remote.js";
import type { Repository } from "./repository.js";

/** A journal is kept in pages, so that a checkpoint writes only the last. */
const PAGE_LENGTH = 64;

export const RUN_FOLDER = "run";
export const FILES_FOLDER = "files";
export const INDEX_FILE = "journals.json";
export const TAIL_FILE = "tail.jsonl";
export const SNAPSHOTS_FOLDER = "stage/snapshots";
export const PENDING_FILE = "stage/pending.jsonl";

/** A session or a child run in a checkpoint. */
export interface IndexedJournal {
  readonly id: string;
  readonly kind: string;
  readonly parentId: string | undefined;
  readonly length: number;
}

export type AnyRecord = RunRecord | SessionRecord;
type AnyFormat = JournalFormat<AnyRecord, unknown>;

/** A journal's records, with the format in which a store takes them. */
export interface CopiedJournal extends CopiedRecords<AnyRecord> {
  readonly format: AnyFormat;
}

export const FORMATS: readonly AnyFormat[] = [runFormat, sessionFormat];

export const folderOf = (journalId: string): string => `journals/${journalId}`;

/** The number of records before the page that holds the next one. */
export const pageStart = (length: number): number => length - (length % PAGE_LENGTH);

/** The files for `entries`, which begin at `start`, the start of a page. */
export function toPages(folder: string, start: number, entries: readonly Entry<AnyRecord>[]): [string, string][] {
  return Array.from({ length: Math.ceil(entries.length / PAGE_LENGTH) }, (_, page) => [
    pagePath(folder, start + page * PAGE_LENGTH),
    toLines(entries.slice(page * PAGE_LENGTH, (page + 1) * PAGE_LENGTH)),
  ]);
}

export function toLines(entries: readonly Entry<AnyRecord>[]): string {
  return entries.map(({ at, record, id }) => `${JSON.stringify({ at, record, id })}\n`).join("");
}

export function fromLines<R = RunRecord>(content: Buffer | undefined): Entry<R>[] {
  const lines = (content?.toString() ?? "").split("\n");
  return lines.filter(Boolean).map((line) => JSON.parse(line));
}

/** The checkpoint that has the most of the run's journal. What any two of them have is the same. */
export function furthest({ checkpoints }: Heads): Checkpoint | undefined {
  return [...checkpoints.values()].sort((a, b) => b.journalLength - a.journalLength)[0];
}

/** A run's journal, less its first `known` records. */
export async function readRunJournal(
  repository: Repository,
  heads: Heads,
  { run, saved, tail }: JournalTail,
  known = 0,
): Promise<Entry[]> {
  if (known >= saved) return tail.slice(known - saved);
  const source = furthest(heads);
  if (!source || source.journalLength < saved)
    throw new Error(`The journal of run ${run.id} is gone from ${run.remote}.`);
  const earlier = await readPages<RunRecord>(repository, `${source.commit}:${RUN_FOLDER}`, known, saved);
  return [...earlier, ...tail];
}

export async function readIndex(repository: Repository, checkpoint: Checkpoint): Promise<IndexedJournal[]> {
  const [index] = await repository.read(checkpoint.journalCount > 0 ? [`${checkpoint.commit}:${INDEX_FILE}`] : []);
  return index ? JSON.parse(index.content.toString()) : [];
}

/** A session or a child run, less its first `known` records. */
export async function readIndexed(
  repository: Repository,
  { commit }: Checkpoint,
  { id, kind, parentId, length }: IndexedJournal,
  known = 0,
): Promise<CopiedJournal> {
  const format = FORMATS.find((candidate) => candidate.kind === kind);
  if (!format) throw new Error(`The journal ${id} is a ${kind}, which only a newer Attractor knows.`);
  return { id, parentId, format, entries: await readPages(repository, `${commit}:${folderOf(id)}`, known, length) };
}

async function readPages<R>(repository: Repository, folder: string, from: number, to: number): Promise<Entry<R>[]> {
  if (from >= to) return [];
  const start = pageStart(from);
  const count = Math.ceil((to - start) / PAGE_LENGTH);
  const pages = await repository.read(
    Array.from({ length: count }, (_, n) => pagePath(folder, start + n * PAGE_LENGTH)),
  );
  return pages.flatMap((page) => fromLines<R>(page?.content)).slice(from - start, to - start);
}

function pagePath(folder: string, start: number): string {
  return `${folder}/${String(start + 1).padStart(8, "0")}.jsonl`;
}

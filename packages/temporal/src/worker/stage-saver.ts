import type { Spend } from "@attractor/agent";
import { addSpend, noSpend } from "@attractor/agent/internal";
import type { Attempted, RunRecord } from "@attractor/pipeline/internal/driver";
import { type SavedFiles, totalSpend } from "../git/checkpoint.js";
import type { CheckpointChain } from "../git/checkpoint-chain.js";
import { FILES_FOLDER, fromLines, PENDING_FILE, SNAPSHOTS_FOLDER, toLines } from "../git/journal-pages.js";
import type { RefUpdate, RetryWindow } from "../git/remote.js";
import type { Repository } from "../git/repository.js";
import type { Answer, Entry, StageJob, StageReport, Steering } from "../protocol.js";
import type { ActivityFolder, WorkerContext } from "./activity-folder.js";
import { RunFolderFiles } from "./run-folder-files.js";
import { StageJournals } from "./stage-journals.js";

const STAGE_FOLDER = "stage";
const REPORT_FILE = "stage/report.json";
const UNDELIVERED_FILE = "stage/undelivered.json";

/** How an attempt stands, besides what is in its store and its run folder. */
export interface Progress {
  readonly subject: string;
  readonly spentHere: Spend;
  readonly answered: string[];
  /** The snapshots that its records may name, such as the one that `protect` restores from. */
  readonly snapshots: Iterable<string>;
  /** Called once the journals have been read, so that the files are never older than they are. */
  captureFiles(): Promise<SavedFiles | undefined>;
  readonly report?: StageReport;
  readonly updates?: readonly RefUpdate[];
  /** The outcome of a stage whose files the remote would not take into the workspace. */
  readonly undelivered?: Attempted;
}

/** What an earlier worker saved of a stage. */
interface SavedStage extends Pick<Progress, "report" | "undelivered"> {
  readonly pending: Entry[];
}

export async function readSavedStage(
  repository: Repository,
  chain: CheckpointChain,
  job: StageJob,
): Promise<SavedStage> {
  const { tip } = chain;
  if (tip?.stage?.serial !== job.serial) return { pending: [] };
  const names = [PENDING_FILE, REPORT_FILE, UNDELIVERED_FILE].map((file) => `${tip.commit}:${file}`);
  const [pending, saved, undelivered] = await repository.read(names);
  const { launch, report }: { launch?: number; report?: StageReport } = JSON.parse(saved?.content.toString() ?? "{}");
  // A stage that paused is launched again to get further. One that finished is never run twice.
  const stands = report?.event.type === "stage_finished" || launch === job.launch;
  return {
    pending: fromLines(pending?.content),
    report: stands ? report : undefined,
    undelivered: undelivered && JSON.parse(undelivered.content.toString()),
  };
}

export interface StageSaverOptions {
  readonly worker: WorkerContext;
  readonly scratch: ActivityFolder;
  readonly repository: Repository;
  readonly chain: CheckpointChain;
  readonly job: StageJob;
  readonly attempt: number;
  readonly journal: readonly Entry[];
  readonly pending: readonly Entry[];
}

/** Writes an attempt's checkpoints, and fills its folder from the last one. */
export class StageSaver {
  /** The run's records that this stage has written and the workflow has not been given, with all its memos. */
  readonly pending: Entry[];
  readonly #options: StageSaverOptions;
  readonly #journals: StageJournals;
  readonly #runFolder: RunFolderFiles;
  readonly #spentBefore: Spend;
  /** The messages that have been meant for the stage, as JSON by their ids. */
  readonly #messages = new Map<string, string>();
  #savedLength: number;

  constructor(options: StageSaverOptions) {
    const { worker, scratch, job, chain, pending } = options;
    this.#options = options;
    this.pending = [...pending];
    this.#savedLength = pending.length;
    this.#journals = new StageJournals(scratch.store, job.run.id);
    this.#runFolder = new RunFolderFiles(scratch.runDir, worker.masker);
    this.#spentBefore = chain.tip?.spend ?? noSpend;
  }

  /** The latest checkpoint's word on this stage, if it is about this stage. */
  get earlier() {
    const { chain, job } = this.#options;
    return chain.tip?.stage?.serial === job.serial ? chain.tip.stage : undefined;
  }

  /** What the run has spent, less what this attempt has. */
  get spentElsewhere(): Spend {
    const { chain, job } = this.#options;
    const others = [...chain.heads.checkpoints].flatMap(([cursor, state]) => (cursor === job.cursor ? [] : state));
    return addSpend(this.#spentBefore, totalSpend(others));
  }

  /** The ids of the answers and steering messages that this stage has taken, here or on an earlier worker. */
  get usedAnswers(): string[] {
    const { scratch, job } = this.#options;
    const left = new Set(scratch.store.inbox(job.run.id).map(({ body }) => JSON.stringify(body)));
    const used = [...this.#messages].flatMap(([id, text]) => (left.has(text) ? [] : id));
    return [...new Set([...(this.earlier?.usedAnswers ?? []), ...used])];
  }

  /** Puts messages in the stage's inbox, but for those that it has had, and those that a checkpoint says are used. */
  deliver(type: "answer" | "steer", messages: readonly (Answer | Steering)[]): void {
    const { scratch, job, chain } = this.#options;
    const used = [...chain.heads.checkpoints.values()].flatMap(({ stage }) => stage?.usedAnswers ?? []);
    for (const message of messages.filter(({ id }) => !this.#messages.has(id))) {
      const body = { type, ...message };
      this.#messages.set(message.id, JSON.stringify(body));
      if (!used.includes(message.id)) scratch.store.send(job.run.id, body);
    }
  }

  async restore(sessionId: string): Promise<void> {
    const { repository, chain, scratch, job } = this.#options;
    const { tip } = chain;
    if (tip) await this.#journals.restore(repository, tip, [sessionId, ...(this.earlier?.journals ?? [])]);
    if (tip && this.earlier) {
      for (const tree of await repository.treesOf([tip.commit], FILES_FOLDER))
        await repository.writeOut(tree, scratch.runDir);
      this.#runFolder.changed().markSaved();
    }
    this.deliver("answer", job.answers);
    this.deliver("steer", job.steering ?? []);
  }

  addRecord(record: RunRecord): void {
    const { job, attempt } = this.#options;
    this.pending.push({ at: Date.now(), record, id: `${job.launch}.${attempt}.${this.pending.length}` });
  }

  /** Resolves to false if one of `updates` lost a race. With `ifChanged`, it does nothing unless a journal has grown. */
  async save(progress: Progress, retry: RetryWindow, { ifChanged = false } = {}): Promise<boolean> {
    const { worker, chain, job, journal } = this.#options;
    const { subject, report, undelivered, answered, updates } = progress;
    const journals = this.#journals.changed();
    const { length } = this.pending;
    if (ifChanged && journals.files.length === 0 && length === this.#savedLength) return true;

    const pending = toLines(this.pending.filter(({ record }) => !report || record.type === "memo"));
    const texts: [string, string][] = [...journals.files, [PENDING_FILE, pending]];
    if (report) texts.push([REPORT_FILE, JSON.stringify({ launch: job.launch, report })]);
    if (undelivered) texts.push([UNDELIVERED_FILE, JSON.stringify(undelivered)]);
    const { usedAnswers } = this;
    const files = await progress.captureFiles();
    const runFolder = this.#runFolder.changed();
    const stage = { serial: job.serial, journals: journals.ids, usedAnswers, files };
    const saved = await chain.add(
      {
        subject,
        journal,
        updates,
        isWorthKeeping: !report,
        state: {
          spend: addSpend(this.#spentBefore, progress.spentHere),
          answered,
          stage,
          journalCount: journals.count,
        },
        parents: [files?.work, files?.ignored].flatMap((commit) => commit ?? []),
        removed: [STAGE_FOLDER],
        trees: new Map(Array.from(progress.snapshots, (id) => [`${SNAPSHOTS_FOLDER}/${id}`, id])),
        files: new Map<string, string | Uint8Array>([
          ...texts.map(([path, text]): [string, string] => [path, worker.masker.mask(text)]),
          ...runFolder.files,
        ]),
      },
      retry,
    );
    if (!saved) return false;
    journals.markSaved();
    runFolder.markSaved();
    this.#savedLength = length;
    return true;
  }
}

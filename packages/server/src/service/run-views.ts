import type { SessionEvent } from "@attractor/agent";
import {
  type Checkpoint,
  diffRun,
  drawPipeline,
  listRuns,
  type Question,
  type RunDiff,
  type RunListing,
  type RunReport,
  readCheckpoint,
  readStage,
  readTranscript,
} from "@attractor/pipeline";
import { isFinal, RunReader } from "@attractor/pipeline/internal";
import type { Store } from "@attractor/store";
import { type ListRequest, listRequest } from "../api/requests.js";
import {
  type RunDetail,
  type RunPage,
  type RunRow,
  type RunSource,
  runDetail,
  type StageDetail,
  type StageRow,
} from "../api/runs.js";
import { parseRequest, ServiceError } from "./service-error.js";

/** So many runs' folds are kept, the last that were asked for. */
const READERS_KEPT = 512;

/**
 * Reads runs, whichever process runs them. A `run` is an id, the start of one, or `last`; a child run's id will do too.
 * A `stage` is an attempt's serial, or a node for its latest attempt.
 */
export class RunViews {
  readonly #store: Store;
  readonly #owner: string;
  readonly #readers = new Map<string, RunReader>();

  /** @internal */
  constructor(store: Store, owner: string) {
    this.#store = store;
    this.#owner = owner;
  }

  /** A page of runs, newest first. */
  list(request: ListRequest = {}): RunPage {
    const { status, waiting, limit, offset } = parseRequest(listRequest, request);
    const listings = waiting
      ? this.#waiting(status, offset + limit + 1).slice(offset)
      : listRuns(this.#store, { status, limit: limit + 1, offset });
    const runs = listings
      .slice(0, limit)
      .map((listing) => this.#rowOf(listing, isFinal(listing.status) ? [] : this.questions(listing.runId)));
    return { runs, hasMore: listings.length > limit };
  }

  /** A run's row in the list, but for its questions. It reads no record. */
  listing(run: string): RunListing {
    return this.#readerOf(run).listing();
  }

  /** All that the journal says. Each of its records is folded only once, however often this is asked. */
  report(run: string): RunReport {
    return this.#readerOf(run).report();
  }

  /** A run's status and progress. */
  status(run: string): RunDetail {
    const report = this.report(run);
    const questions = openQuestionsOf(report);
    const unfinished = report.stages.filter(({ status }) => ["running", "paused", "interrupted"].includes(status));
    const current = unfinished.map(({ node }) => node);
    return runDetail.parse({ ...report, ...this.#rowOf(report, questions), questions, current } satisfies RunDetail);
  }

  /** The questions that have no answer yet, those of child runs included. */
  questions(run: string): Question[] {
    return openQuestionsOf(this.report(run));
  }

  /** Each attempt, in the order that they began. */
  stages(run: string): StageRow[] {
    const { stages, children } = this.report(run);
    return stages.map(({ changes, journalId, childStages, ...stage }) => ({
      ...stage,
      changedFiles: changes !== undefined,
      childRunId: children.find((id) => id === journalId),
    }));
  }

  /** An attempt, with what it was given and what it gave. */
  stage(run: string, stage: string | number): StageDetail {
    const row = this.#attempt(run, stage);
    return { ...row, ...readStage(this.#store, run, row.serial) };
  }

  /** The whole replies and tool calls of the agent that made an attempt. */
  transcript(run: string, stage: string | number): SessionEvent[] {
    return readTranscript(this.#store, run, this.#attempt(run, stage).serial);
  }

  /** What the run changed in its workspace, or what one attempt did. */
  async diff(run: string, stage?: string | number): Promise<RunDiff> {
    return diffRun(this.#store, run, stage === undefined ? undefined : this.#attempt(run, stage).serial);
  }

  /** The run's state in the specification's shape. */
  checkpoint(run: string): Checkpoint {
    return readCheckpoint(this.#store, run);
  }

  /** The pipeline as it was when the run began. */
  source(run: string): RunSource {
    const { path, text } = this.report(run).source;
    return { path, dot: text };
  }

  /** The pipeline as SVG, with the stages and edges that the run has taken unless it is to be `plain`. */
  async graph(
    run: string,
    { plain = false, signal }: { readonly plain?: boolean; readonly signal?: AbortSignal } = {},
  ): Promise<string> {
    const report = this.report(run);
    return drawPipeline(report.source, { run: plain ? undefined : report, signal });
  }

  /** One that was cancelled or interrupted may have a question too, but would not go on with its answer. */
  #waiting(only: RunListing["status"] | undefined, most: number): RunListing[] {
    const limit = Math.max(most, 50);
    const newest = (status: RunListing["status"]): RunListing[] => {
      const found: RunListing[] = [];
      for (let offset = 0; found.length < most; offset += limit) {
        const page = listRuns(this.#store, { status, limit, offset });
        found.push(...page.filter(({ runId }) => this.questions(runId).length > 0));
        if (page.length < limit) break;
      }
      return found;
    };
    return (["running", "paused"] as const)
      .flatMap((status) => (only === undefined || only === status ? newest(status) : []))
      .sort((a, b) => b.startedAt - a.startedAt);
  }

  #attempt(run: string, stage: string | number): StageRow {
    const stages = this.stages(run);
    const row =
      stages.find(({ serial }) => `${serial}` === `${stage}`) ?? stages.findLast(({ node }) => node === stage);
    if (row) return row;
    throw new ServiceError("not_found", `Run ${run} has no stage "${stage}", or has not come to it.`);
  }

  #rowOf({ runId: id, owner, ...listing }: RunListing, questions: readonly Question[]): RunRow {
    const { name, goal, cwd, simulate, status, reason, startedAt, updatedAt, costUsd, unpricedTokens } = listing;
    const standing = { status, reason, owned: owner === this.#owner, openQuestions: questions.length };
    return { id, name, goal, cwd, simulate, ...standing, startedAt, updatedAt, costUsd, unpricedTokens };
  }

  #readerOf(run: string): RunReader {
    const found = this.#readers.get(run) ?? new RunReader(this.#store, run);
    const reader = this.#readers.get(found.runId) ?? found;
    this.#readers.delete(reader.runId);
    this.#readers.set(reader.runId, reader);
    const [oldest] = this.#readers.keys();
    if (oldest !== undefined && this.#readers.size > READERS_KEPT) this.#readers.delete(oldest);
    return reader;
  }
}

function openQuestionsOf({ questions, answered }: RunReport): Question[] {
  return questions.filter(({ id }) => !answered.includes(id));
}

import type { Entry, Launch } from "../protocol.js";
import { BLANK, type Checkpoint, type CheckpointState, messageOf, parseCheckpoint } from "./checkpoint.js";
import { furthest, pageStart, RUN_FOLDER, toPages } from "./journal-pages.js";
import { checkpointRef, unsentRef } from "./refs.js";
import { type Heads, ifRemoteError, type RefUpdate, Refusal, type Remote, type RetryWindow } from "./remote.js";
import type { NewCommit } from "./repository.js";

const RESEND_RETRY_MS = 10_000;

/** Another worker has taken the stage over. */
export class Superseded extends Error {
  override readonly name = "Superseded";
}

interface NewCheckpoint extends Partial<Omit<NewCommit, "message">> {
  readonly subject: string;
  readonly state: Partial<Omit<CheckpointState, "launch" | "attempt" | "journalLength">>;
  /** The run's journal, if it may be longer than what the remote has. */
  readonly journal?: readonly Entry[];
  /** Refs that move if the checkpoint is taken, and only then. */
  readonly updates?: readonly RefUpdate[];
  /** If it cannot be pushed, this machine keeps it for `resend`. It must hold true without `updates`. */
  readonly isWorthKeeping?: boolean;
}

/**
 * One writer's hold on a cursor's checkpoints. Each is pushed on condition that the ref is where this writer last saw
 * it, so once a successor has pushed, nothing of an earlier writer's gets in: that is the fence.
 */
export class CheckpointChain {
  heads: Heads;
  tip: Checkpoint | undefined;
  readonly #remote: Remote;
  readonly #writer: Launch & { readonly attempt: number };

  /** Throws `Superseded` if a later writer has been here. */
  constructor(remote: Remote, heads: Heads, writer: Launch & { readonly attempt: number }) {
    this.#remote = remote;
    this.#writer = writer;
    this.heads = heads;
    this.tip = heads.checkpoints.get(writer.cursor);
    const { launch, attempt } = this.tip ?? BLANK;
    if ((launch - writer.launch || attempt - writer.attempt) > 0) throw this.#superseded();
  }

  /** Resolves to false, with `heads` up to date, if one of the other refs had moved. Then nothing has. */
  async add(checkpoint: NewCheckpoint, retry: RetryWindow): Promise<boolean> {
    const { run, cursor, launch, attempt } = this.#writer;
    const { tip } = this;
    const { subject, parents = [], removed, trees = [], files = [], updates = [] } = checkpoint;
    const journal = await this.#journalUpTo(checkpoint.journal ?? []);
    const state = { ...(tip ?? BLANK), ...checkpoint.state, launch, attempt, journalLength: journal.length };
    const { repository } = this.#remote;
    // A commit takes its files from its first parent, which must not be a workspace.
    const first = tip?.commit ?? (await repository.emptyCommit());
    const commit = await repository.commit({
      message: messageOf(subject, state),
      parents: [...new Set([first, ...parents])],
      removed,
      trees: new Map([...journal.trees, ...trees]),
      files: new Map([...journal.pages, ...files]),
    });

    return this.#push({ ...state, commit }, updates, retry).catch(async (error: unknown) => {
      if (checkpoint.isWorthKeeping && !(error instanceof Refusal || error instanceof Superseded)) {
        await repository.git.text(["update-ref", unsentRef(run.id, cursor), commit]);
      }
      throw error;
    });
  }

  /** Pushes the checkpoint that this machine has kept of a stage, unless another worker has gone on without it. */
  async resend(serial: number): Promise<void> {
    const { run, cursor, launch, attempt } = this.#writer;
    const { repository } = this.#remote;
    const ref = unsentRef(run.id, cursor);
    const [found] = await repository.read([ref]);
    if (!found) return;
    const kept = parseCheckpoint(found.id, await repository.git.text(["log", "-1", "--format=%b", found.id]));
    const tip = this.tip?.commit ?? (await repository.emptyCommit());
    // A fence moves the tip, and leaves its files as they were.
    const [tree = "", before, now] = await repository.treesOf([found.id, `${found.id}^`, tip]);
    if (kept.stage?.serial === serial && before === now) {
      await this.add({ subject: "Take over", state: {} }, { ms: 0 });
      const { work, ignored } = kept.stage.files ?? {};
      const parents = [this.tip?.commit, work, ignored].flatMap((parent) => parent ?? []);
      const state = { ...kept, launch, attempt };
      const commit = await repository.commitTree(tree, parents, messageOf("Sent again", state).trimEnd());
      // The remote has just taken a push. If it will not take this one, the stage must be able to go on without it.
      await this.#push({ ...state, commit }, [], { ms: RESEND_RETRY_MS }).catch(ifRemoteError);
    }
    await repository.git.text(["update-ref", "-d", ref]);
  }

  async #push(checkpoint: Checkpoint, updates: readonly RefUpdate[], retry: RetryWindow): Promise<boolean> {
    const { run, cursor } = this.#writer;
    const own = { ref: checkpointRef(run.id, cursor), from: this.tip?.commit, to: checkpoint.commit };
    const moved = await this.#remote.push(run.id, [own, ...updates], retry);
    if (moved && moved.commits.get(own.ref) !== own.from) throw this.#superseded();
    if (moved) this.heads = moved;
    else this.tip = checkpoint;
    return !moved;
  }

  async #journalUpTo(entries: readonly Entry[]) {
    const length = this.tip?.journalLength ?? 0;
    if (entries.length <= length) return { length, trees: [], pages: [] };
    const source = furthest(this.heads);
    const borrows = source !== undefined && source.journalLength > length;
    const known = borrows ? source.journalLength : length;
    const trees = await this.#remote.repository.treesOf(borrows ? [source.commit] : [], RUN_FOLDER);
    const start = pageStart(known);
    return {
      length: Math.max(known, entries.length),
      trees: trees.map((tree) => [RUN_FOLDER, tree] as const),
      pages: entries.length > known ? toPages(RUN_FOLDER, start, entries.slice(start)) : [],
    };
  }

  #superseded(): Superseded {
    return new Superseded(`Another worker has taken over in run ${this.#writer.run.id}.`);
  }
}

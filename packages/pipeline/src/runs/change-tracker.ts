import type { Interval } from "@attractor/agent";
import { describeAtRisk, messageOf } from "@attractor/agent/internal";
import { isFailure, isStageStatus } from "../engine/outcome.js";
import { ownerOf } from "../engine/queue.js";
import type { PastInterval } from "../record/intervals.js";
import type { StageReport } from "../record/run-fold.js";
import type { StageChanges, StageContext } from "../stages/context/stage-context.js";
import { asksJudges, planVerification } from "../stages/verification/plan.js";
import type { GuardedChanges } from "../workspace/protect.js";
import type { RunScope } from "./run-scope.js";
import { isStorageFailure } from "./storage-failure.js";

/** The workspace at one moment. */
interface TakenSnapshot {
  readonly id: string;
  /** A process that a model had left running was alive. */
  readonly isExposed: boolean;
}

/**
 * Takes snapshots around an attempt's calls and commands, and journals the intervals. Calls that overlap make one. What a
 * child run's stage changes is journaled for the stages that supervise it too.
 */
export class ChangeTracker implements StageChanges, GuardedChanges {
  readonly #run: RunScope;
  readonly #stage: StageContext;
  /** `protect` or a judge goes by its intervals, so it cannot do without them. */
  readonly #isRequired: boolean;
  /** Nobody else edits a worker's checkout, so there the whole attempt counts as one call. */
  readonly #isOnWorker: boolean;
  #isOn = false;
  #hasLooked = false;
  #calls = 0;
  #latest: TakenSnapshot | undefined;
  #failure: { readonly error: unknown } | undefined;

  constructor(run: RunScope, stage: StageContext) {
    const { verification } = stage.node;
    const isJudged = verification && asksJudges(planVerification(verification, run.settings.verification));
    this.#run = run;
    this.#stage = stage;
    this.#isRequired = stage.protect.length > 0 || isJudged === true;
    this.#isOnWorker = run.root.remoteStage !== undefined;
  }

  /** Begins to record, for an attempt that can change files. It ends the interval of a call that was killed. */
  async open(): Promise<void> {
    const { settings, workspaceHistory, ledger } = this.#run;
    this.#isOn = settings.snapshots || this.#isRequired;
    if (!this.#isOn) return;
    const since = workspaceHistory.exposedSince.get(this.#place);
    this.#latest = since === undefined ? undefined : { id: since, isExposed: true };
    // A command's own first snapshot comes at once. A model's may come late or never.
    const isDue = this.#stage.node.type !== "tool" && (this.#isRequired || !ledger.history.snapshots);
    if (!isDue && !this.#isOnWorker && !this.#openInterval) return;
    const now = await this.#look();
    if (this.#isOnWorker) this.#began(now);
    else if (now) this.#catchUpTo(now);
    await this.#nameRisks();
  }

  /** Stops recording, also where a call has not ended. It throws if a snapshot that was needed has failed. */
  async close(): Promise<void> {
    if (this.#failure) throw this.#failure.error;
    const now = this.#isOn && this.#openInterval ? await this.#look() : undefined;
    if (now) this.#catchUpTo(now);
    this.#isOn = false;
  }

  async record<T>(call: () => Promise<T>): Promise<T> {
    if (this.#isOnWorker) return call();
    const trackers = this.#withSupervisors();
    for (const [tracker, now] of await this.#lookFor(trackers)) tracker.#began(now);
    try {
      await this.#nameRisks();
      return await call();
    } finally {
      for (const [tracker, now] of await this.#lookFor(trackers)) tracker.#ended(now);
    }
  }

  async recordExactly<T>(call: (before: string) => Promise<{ result: T; after: string }>): Promise<T> {
    const { workingCopy, workspace } = this.#stage;
    const trackers = this.#isOnWorker ? [] : this.#withSupervisors();
    const sightings = await this.#lookFor(trackers);
    for (const [tracker, now] of sightings) tracker.#began(now);
    const before = sightings.find(([tracker]) => tracker === this)?.[1];
    let known: TakenSnapshot | undefined;
    try {
      await this.#nameRisks();
      const { result, after } = await call(before?.id ?? (await workingCopy.snapshot()));
      // If a stage beside it has seen the files meanwhile, `after` would take that stage's changes back.
      const isNext = (tracker: ChangeTracker): boolean =>
        tracker.#stage.workspace === workspace && tracker.#run.ledger.history.snapshots?.after === before?.id;
      if (before && !this.#isInCopy && trackers.every(isNext)) known = { ...before, id: after };
      return result;
    } finally {
      for (const [tracker, now] of known ? sightings : await this.#lookFor(trackers)) tracker.#ended(known ?? now);
    }
  }

  async recordAsBackground(call: () => Promise<void>): Promise<void> {
    await call();
    const trackers = this.#withSupervisors();
    for (const [tracker, now] of await this.#lookFor(trackers)) if (now) tracker.#cut(now, true);
  }

  async soFar(): Promise<readonly PastInterval[]> {
    const mayHaveChanged =
      this.#openInterval ||
      this.#latest?.isExposed ||
      (await this.#run.environments.hasBackgroundProcess(this.#stage.workspace));
    const now = mayHaveChanged ? await this.#look() : undefined;
    if (now) this.#cut(now);
    return [...this.#run.ledger.history.intervals.of(this.#stage.order.serial)];
  }

  async ofStage(): Promise<Interval[]> {
    await this.soFar();
    const { intervals } = this.#run.ledger.history;
    const { node, cursor, serial } = this.#stage.order;
    const trail = this.#attemptsOf(cursor).filter((attempt) => attempt.serial <= serial);
    const own = trail.filter((attempt) => attempt.node === node);
    const passed = own.findLastIndex(({ status }) => isStageStatus(status) && !isFailure(status));
    const first = own[passed + 1]?.serial ?? serial;
    return this.#joinedOnWorker(
      trail.flatMap((attempt) => (attempt.serial < first ? [] : intervals.of(attempt.serial))),
    );
  }

  async ofRun(): Promise<Interval[] | undefined> {
    const [outermost = this.#run] = this.#run.sharingFolder;
    const { intervals, snapshots } = outermost.ledger.history;
    if (!snapshots) return undefined;
    if (this.#isOnWorker) return this.#joinedOnWorker([snapshots]);
    await this.soFar();
    const { history } = this.#run.ledger;
    const { cursor, isolation } = this.#stage.order;
    const branches = isolation.length > 0 ? [...isolation.map(ownerOf), cursor] : [];
    const inCopies = [...new Set(branches)].flatMap((branch) => this.#attemptsOf(branch));
    return [...intervals.inWorkspace(), ...inCopies.flatMap(({ serial }) => history.intervals.of(serial))];
  }

  /** In a branch's second try, nothing is left of the first. */
  #attemptsOf(cursor: string): StageReport[] {
    const { history } = this.#run.ledger;
    const ofItem = history.itemOf(cursor)?.stages.flatMap((serial) => history.stages.get(serial) ?? []);
    const attempts = (ofItem ?? [...history.stages.values()]).filter((attempt) => attempt.cursor === cursor);
    return attempts.slice(attempts.findLastIndex(({ landing }) => landing) + 1);
  }

  /** A worker has the files as each stage began, and none of the snapshots that other workers took in between. */
  async #joinedOnWorker(intervals: Interval[]): Promise<Interval[]> {
    const [first] = intervals;
    if (!this.#isOnWorker || !first) return intervals;
    return [{ before: first.before, after: await this.#stage.workingCopy.snapshot() }];
  }

  get #openInterval(): { readonly before: string } | undefined {
    return this.#run.ledger.history.intervals.open.get(this.#stage.order.serial);
  }

  get #isInCopy(): boolean {
    return this.#stage.workspace !== this.#run.settings.cwd;
  }

  /** A copy's folder serves one branch after another. */
  get #place(): string {
    return `${this.#stage.workspace}\0${this.#stage.order.isolation.at(-1) ?? ""}`;
  }

  #withSupervisors(): ChangeTracker[] {
    const { supervisor } = this.#run;
    return [this, ...(supervisor && !this.#isInCopy ? supervisor.#withSupervisors() : [])];
  }

  /** One snapshot serves all who work in the same folder. */
  async #lookFor(trackers: readonly ChangeTracker[]): Promise<[ChangeTracker, TakenSnapshot | undefined][]> {
    const byFolder = new Map<string, TakenSnapshot | undefined>();
    for (const tracker of trackers) {
      const { workspace } = tracker.#stage;
      if (!tracker.#isOn) this.#run.workspaceHistory.exposedSince.delete(tracker.#place);
      else if (!byFolder.get(workspace)) byFolder.set(workspace, await tracker.#look());
    }
    return trackers
      .filter((tracker) => tracker.#isOn)
      .map((tracker) => [tracker, byFolder.get(tracker.#stage.workspace)]);
  }

  async #look(): Promise<TakenSnapshot | undefined> {
    const { workingCopy, workspace } = this.#stage;
    try {
      // A process that is found dead can no longer write after the snapshot.
      const isExposed = await this.#run.environments.hasBackgroundProcess(workspace);
      const id = (this.#latest ? undefined : workingCopy.madeAs) ?? (await workingCopy.snapshot());
      this.#hasLooked = true;
      return { id, isExposed };
    } catch (error) {
      this.#failed(error);
      return undefined;
    }
  }

  /** A run that only keeps a history goes on, as it must where there is no git, and tries again at its next call. */
  #failed(error: unknown): void {
    if (this.#isRequired || isStorageFailure(error)) {
      this.#failure = { error };
      this.#run.abandon(error);
      throw error;
    }
    const { workspaceHistory } = this.#run;
    const warning = `For as long as snapshots fail, diff, fork and undo will not see what stages change: ${messageOf(error)}`;
    if (!workspaceHistory.hasGaps) this.#stage.warn(warning);
    workspaceHistory.hasGaps = true;
  }

  /** Only the user's own folder holds what nobody could make again, and that dependencies are not kept goes unsaid. */
  async #nameRisks(): Promise<void> {
    const { workspaceHistory, root } = this.#run;
    const isUsersFolder = !this.#isInCopy && !this.#isOnWorker && !root.settings.worktree;
    if (workspaceHistory.hasNamedRisks || !isUsersFolder || !this.#hasLooked) return;
    workspaceHistory.hasNamedRisks = true;
    const all = await (await this.#stage.workingCopy.snapshots()).atRisk();
    const atRisk = all.filter(({ reason }) => reason !== "generated");
    if (atRisk.length > 0) this.#run.remark({ type: "warning", message: describeAtRisk(atRisk) });
  }

  #began(now: TakenSnapshot | undefined): void {
    if (this.#calls++ > 0 || !now) return;
    this.#catchUpTo(now);
    this.#startAt(now);
  }

  #ended(now: TakenSnapshot | undefined): void {
    if (--this.#calls === 0 && now) this.#catchUpTo(now);
  }

  /** Journals all up to now, and goes on if a call is running. */
  #cut(now: TakenSnapshot, isBackground = false): void {
    this.#catchUpTo(now, { isBackground, isPassing: this.#isOnWorker });
    if (this.#calls > 0) this.#startAt(now);
  }

  #startAt({ id }: TakenSnapshot): void {
    const { order, workspace } = this.#stage;
    const copy = this.#isInCopy ? workspace : undefined;
    this.#run.ledger.append({ type: "change_started", serial: order.serial, before: id, copy });
  }

  /** Journals what has changed since it last looked. A snapshot that `isPassing` is not kept beyond the attempt. */
  #catchUpTo(now: TakenSnapshot, { isBackground = false, isPassing = false } = {}): void {
    const { ledger, settings, workspaceHistory } = this.#run;
    const { serial } = this.#stage.order;
    const [open, latest] = [this.#openInterval, this.#latest];
    const background = isBackground || now.isExposed || latest?.isExposed || undefined;

    if (settings.snapshots && !this.#isInCopy && !isPassing && now.id !== ledger.history.snapshots?.after) {
      const running = ledger.history.intervals.openInWorkspace;
      const inDoubt = running.some((interval) => interval.inDoubt) || undefined;
      const cause = running.length > 0 ? { inDoubt } : ({ outside: true, background } as const);
      ledger.append({ type: "snapshot", id: now.id, ...cause });
    }
    if (open) ledger.append({ type: "changed", serial, before: open.before, after: now.id });
    else if (background && latest && latest.id !== now.id)
      ledger.append({ type: "changed", serial, before: latest.id, after: now.id, background });

    this.#latest = now;
    if (now.isExposed) workspaceHistory.exposedSince.set(this.#place, now.id);
    else workspaceHistory.exposedSince.delete(this.#place);
  }
}

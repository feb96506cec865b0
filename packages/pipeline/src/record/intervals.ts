// A change belongs to whoever made it. A stage's are those of the times in which one of its calls or commands ran.
import { MAIN } from "../engine/state.js";
import type { History } from "./history.js";
import { rememberedKey } from "./memos.js";
import type { Changes, RunRecord, SnapshotRecord } from "./records.js";

/** A time in which one of a stage's calls or commands was running, as the snapshots from its two ends. */
export interface WorkInterval {
  readonly before: string;
  /** Absent while it goes on, or if its process was killed. It then reaches to the files as they are now. */
  readonly after?: string;
  /** Its process was killed, and `after` is from the resume. So it may hold a person's edits too. */
  readonly inDoubt?: true;
}

/** An interval that is over, and that a stage answers for. */
export interface PastInterval extends Changes, Pick<WorkInterval, "inDoubt"> {
  /** No call was running, but a process that a model had left behind was. Only `protect` and judges count these. */
  readonly background?: true;
}

/** An interval that has begun and not ended. */
export interface OpenInterval extends Pick<WorkInterval, "before" | "inDoubt"> {
  /** It is in a branch's copy, which is at this folder if that is known. */
  readonly copy?: { readonly folder?: string };
}

/** The memos in which 0.1.0 noted how an attempt found its workspace. The first was noted whenever history was kept. */
const START_MEMOS = ["before", "protect.baseline", rememberedKey("baseline")];

/** The intervals of a run's attempts, folded from its journal. */
export class IntervalLog {
  /** By serial. */
  readonly open = new Map<number, OpenInterval>();
  readonly #past = new Map<number, PastInterval[]>();
  /** Between each snapshot of the run's own workspace and the next, with the attempt that had begun last by then. */
  readonly #timeline: { interval: PastInterval; isOutside: boolean; latestSerial: number }[] = [];
  readonly #inBranches = new Set<number>();
  #latestSnapshot: string | undefined;
  #latestSerial = 0;

  /** Those in the run's own workspace. */
  get openInWorkspace(): OpenInterval[] {
    return [...this.open.values()].filter(({ copy }) => !copy);
  }

  /** An attempt's that are over, oldest first. None is empty. */
  of(serial: number): readonly PastInterval[] {
    return this.#past.get(serial) ?? [];
  }

  /** The same for all attempts from `serial` on, in the run's own workspace, and with no overlap. */
  inWorkspace(serial = 0): PastInterval[] {
    return this.#timeline
      .filter(({ interval, isOutside, latestSerial }) => latestSerial >= serial && (!isOutside || interval.background))
      .map(({ interval }) => interval);
  }

  add(record: RunRecord): void {
    switch (record.type) {
      case "change_started": {
        const { serial, before, copy } = record;
        this.open.set(serial, { before, ...(copy && { copy: { folder: copy } }) });
        break;
      }
      case "changed": {
        const { serial, before, after, background } = record;
        this.#end(serial, { before, after, ...(background && { background }) });
        break;
      }
      case "snapshot":
        this.#addSnapshot(record);
        break;
      case "run_resumed":
        for (const [serial, interval] of this.open) this.open.set(serial, { ...interval, inDoubt: true });
        break;
      case "memo":
        this.#addMemo(record);
        break;
      case "step":
        this.#addStep(record);
        break;
    }
  }

  #end(serial: number, interval: PastInterval): void {
    const { inDoubt } = this.open.get(serial) ?? {};
    this.open.delete(serial);
    if (interval.before === interval.after) return;
    const past = this.#past.get(serial) ?? [];
    past.push({ ...interval, ...(inDoubt && { inDoubt }) });
    this.#past.set(serial, past);
  }

  #addSnapshot({ id, outside, background, inDoubt }: SnapshotRecord): void {
    const before = this.#latestSnapshot;
    this.#latestSnapshot = id;
    if (before === undefined) return;
    const interval = { before, after: id, ...(background && { background }), ...(inDoubt && { inDoubt }) };
    this.#timeline.push({ interval, isOutside: outside === true, latestSerial: this.#latestSerial });
  }

  /** For 0.1.0, a whole attempt is one interval, however often it was resumed. */
  #addMemo({ serial, key, value }: Extract<RunRecord, { type: "memo" }>): void {
    const rank = START_MEMOS.indexOf(key);
    if (rank < 0 || (rank > 0 && (this.open.has(serial) || this.#past.has(serial)))) return;
    const before = typeof value === "object" && value && "value" in value ? value.value : value;
    // A program's own handler may remember anything under such a name.
    if (typeof before !== "string" || !/^[0-9a-f]{40}$/.test(before)) return;
    const isInCopy = this.#inBranches.has(serial) && before !== this.#latestSnapshot;
    this.#past.delete(serial);
    this.open.set(serial, { before, ...(isInCopy && { copy: {} }) });
  }

  #addStep({ event, work, notices }: Extract<RunRecord, { type: "step" }>): void {
    if (work && "serial" in event) {
      // 0.1.0 kept no more than this, and a fork may inherit no more.
      if (work.changes && !this.#past.has(event.serial)) this.#end(event.serial, work.changes);
      this.open.delete(event.serial);
    }
    for (const notice of notices) {
      // No resume will end the interval of a killed attempt that is not made again.
      if (notice.type === "stage_cancelled" && this.open.get(notice.serial)?.inDoubt) this.open.delete(notice.serial);
      if (notice.type !== "stage_started") continue;
      this.#latestSerial = Math.max(this.#latestSerial, notice.serial);
      if (notice.cursor !== MAIN) this.#inBranches.add(notice.serial);
    }
  }
}

/** What one attempt changed, oldest first, in the folder that it worked in. That may be a branch's copy. */
export function intervalsOf({ intervals }: History, serial: number): WorkInterval[] {
  const open = intervals.open.get(serial);
  return [...intervals.of(serial).filter(isByCall), ...(open ? [{ before: open.before }] : [])];
}

/**
 * What the attempts from `serial` on changed in the run's own workspace, oldest first and with no overlap. What a branch
 * did in its copy counts where it was merged.
 */
export function workspaceIntervals({ intervals, snapshots }: History, serial = 0): WorkInterval[] {
  const open = snapshots && intervals.openInWorkspace.length > 0 ? [{ before: snapshots.after }] : [];
  return [...intervals.inWorkspace(serial).filter(isByCall), ...open];
}

export function hasEnded(interval: WorkInterval): interval is WorkInterval & Changes {
  return interval.after !== undefined;
}

/** From the start of the first interval to the end of the last, unless those are the same. */
export function spanOf(intervals: readonly WorkInterval[]): Changes | undefined {
  const [before, after] = [intervals[0]?.before, intervals.findLast(hasEnded)?.after];
  return before && after && before !== after ? { before, after } : undefined;
}

function isByCall({ background }: PastInterval): boolean {
  return !background;
}

import type { History } from "./history.js";

/** A time in which one of a stage's calls or commands was running, as the snapshots from its two ends. */
export interface WorkInterval {
  readonly before: string;
  /** Absent while it goes on, or if its process was killed. It then reaches to the files as they are now. */
  readonly after?: string;
  /** Its process was killed, and `after` is from the resume. So it may hold a person's edits too. */
  readonly inDoubt?: true;
}

/** What one attempt changed, oldest first, in the folder that it worked in. That may be a branch's copy. */
export function intervalsOf(history: History, serial: number): WorkInterval[] {
  return [history.stages.get(serial)?.changes ?? []].flat();
}

/**
 * What the attempts from `serial` on changed in the run's own workspace, oldest first and with no overlap. What a branch
 * did in its copy counts where it was merged.
 */
export function workspaceIntervals(history: History, serial = 0): WorkInterval[] {
  return history.sightings.flatMap(({ id, outside, latestSerial }, index, all) => {
    const before = all[index - 1]?.id;
    return outside || before === undefined || latestSerial < serial ? [] : [{ before, after: id }];
  });
}

import type { RawText } from "../../git/raw-text.js";
import { type Change, isSame, isSameToGit, type Trees } from "./trees.js";

/** Two snapshots, from before and after some work. */
export interface Interval {
  readonly before: string;
  readonly after: string;
}

/** How the first interval that changed a path found it, and how the last one left it. */
export interface NetChange extends Change {
  /** The snapshot that `before` comes from. */
  readonly since: string;
  /** Someone else changed it between two of the intervals. */
  readonly isContested: boolean;
  /** A plain snapshot is involved, which knows less. */
  readonly isPlain: boolean;
}

/** Adds up intervals, given oldest first. A path that they leave as they found it is not in the sum. */
export async function netChanges(trees: Trees, intervals: readonly Interval[]): Promise<Map<RawText, NetChange>> {
  const net = new Map<RawText, NetChange>();
  const steps = intervals.map(async ({ before, after }) => ({
    since: before,
    changes: await trees.changes(before, after),
    hasPlainSide: (await trees.isPlain(before)) || (await trees.isPlain(after)),
  }));
  for (const { since, changes, hasPlainSide } of await Promise.all(steps)) {
    for (const [path, { before, after }] of changes) {
      const earlier = net.get(path) ?? { before, after: before, since, isContested: false, isPlain: false };
      const isPlain = hasPlainSide || earlier.isPlain;
      const same = isPlain ? isSameToGit : isSame;
      const isContested = earlier.isContested || !same(earlier.after, before);
      if (!isContested && same(earlier.before, after)) net.delete(path);
      else net.set(path, { ...earlier, after, isContested, isPlain });
    }
  }
  return new Map([...net].sort(([a], [b]) => (a < b ? -1 : 1)));
}

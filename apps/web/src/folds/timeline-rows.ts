import type { Attempt, Branch } from "./attempt.js";

/** A line of the timeline. */
export interface TimelineRow {
  readonly attempt: Attempt;
  /** The branches that it is inside, outermost first. */
  readonly branches: readonly Branch[];
  readonly beginsBranch: boolean;
}

/** A run's attempts, with each branch's kept together under the parallel node that sent it out. */
export function timelineRows(main: Branch): TimelineRow[] {
  const rows: TimelineRow[] = [];
  function visit({ attempts }: Branch, branches: TimelineRow["branches"]): void {
    for (const attempt of attempts) {
      rows.push({ attempt, branches, beginsBranch: branches.length > 0 && attempt === attempts[0] });
      for (const branch of attempt.branches) visit(branch, [...branches, branch]);
    }
  }
  visit(main, []);
  return rows;
}

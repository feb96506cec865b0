import type { JournalInfo, Store } from "@attractor/store";
import { isFinal, type RunSummary, runFormat } from "../../record/records.js";
import { mainProjectOf } from "../../workspace/project.js";

const PAGE = 100;

export interface LatestRun {
  readonly runId: string;
  readonly cwd: string;
  /** No run has worked in the folder's project, and this one is another's. */
  readonly isElsewhere: boolean;
}

interface Search {
  readonly folder: string;
  readonly userHome: string;
  /** Passes over simulations that have ended, unless there is nothing else. */
  readonly skipEndedSimulations: boolean;
}

/** The newest run in a folder's project, its worktrees included, or else the newest of all. */
export function latestRun(store: Store, { folder, userHome, skipEndedSimulations }: Search): LatestRun | undefined {
  const project = mainProjectOf(folder, userHome);
  const belongs = new Map<string, boolean>();
  let ownSimulation: LatestRun | undefined;
  let other: LatestRun | undefined;
  for (const { id: runId, summary } of newestFirst(store)) {
    const { cwd, simulate, status } = summary;
    if (!belongs.has(cwd)) belongs.set(cwd, mainProjectOf(cwd, userHome) === project);
    const run = { runId, cwd, isElsewhere: !belongs.get(cwd) };
    if (run.isElsewhere) other ??= run;
    else if (skipEndedSimulations && simulate && isFinal(status)) ownSimulation ??= run;
    else return run;
  }
  return ownSimulation ?? other;
}

function* newestFirst(store: Store): Generator<JournalInfo<RunSummary>> {
  for (let offset = 0; ; offset += PAGE) {
    const page = store.list(runFormat, { limit: PAGE, offset });
    yield* page;
    if (page.length < PAGE) return;
  }
}

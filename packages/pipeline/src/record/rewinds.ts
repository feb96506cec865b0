// What a run's journal says of the forks, undos and redos in its workspace.
import type { History } from "./history.js";
import type { Rewind, RewoundFiles } from "./records.js";

/** What has been taken back by a run, and of it. */
export interface TakenBack {
  /** For a fork, what it did to the workspace before it began. Undoing the fork brings back what that replaced. */
  readonly rewound?: RewoundFiles;
  /** Its changes have been undone, and not redone. */
  readonly undone?: true;
}

export function takenBack(history: History): TakenBack {
  const rewound = forkRewind(history)?.files;
  return { ...(rewound && { rewound }), ...(latestRewinds(history, "undo").length > 0 && { undone: true }) };
}

/** How a fork made way for itself, if that changed a file. */
export function forkRewind({ rewinds }: History): Rewind | undefined {
  return rewinds.find(({ action, by }) => action === "fork" && by === undefined);
}

/** The run's own undos since its last redo, or the other way round, oldest first. Each takes the other back. */
export function latestRewinds({ rewindsSinceWork }: History, action: "undo" | "redo"): Rewind[] {
  const own = rewindsSinceWork.filter(({ by }) => by === undefined);
  return own.slice(own.findLastIndex((rewind) => rewind.action !== action) + 1);
}

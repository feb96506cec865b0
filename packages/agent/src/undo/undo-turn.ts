import type { Change } from "../journal/records.js";
import type { SessionLog } from "../journal/session-log.js";
import type { Snapshots } from "../snapshots/snapshots.js";

/** What a session needs of `Snapshots`. */
export type WorkspaceSnapshots = Pick<Snapshots, "take" | "changedPaths" | "diff" | "restore">;

/** What `undo()` did. On a conflict it touched nothing: `paths` were changed by someone else as well. */
export type UndoResult =
  | { readonly status: "undone" | "conflict"; readonly paths: readonly string[] }
  | { readonly status: "nothing_to_undo" };

const MAX_NAMED_PATHS = 20;

/** Takes back the changes of the last turn that made any, and tells the model. `force` overwrites later edits. */
export async function undoTurn(log: SessionLog, snapshots: WorkspaceSnapshots, force: boolean): Promise<UndoResult> {
  const steps = log.state.changes.at(-1)?.steps ?? [];
  if (steps.length === 0) return { status: "nothing_to_undo" };
  const { origins, editedBetween } = await trace(steps, snapshots);
  const paths = [...origins.keys()].sort();

  const now = await snapshots.take();
  const editedSince = await snapshots.changedPaths(steps.at(-1)?.after ?? now, now);
  const conflicts = [...new Set([...editedBetween, ...editedSince])].filter((path) => origins.has(path)).sort();
  if (conflicts.length > 0 && !force) return { status: "conflict", paths: conflicts };

  for (const origin of new Set(steps.map(({ before }) => before).reverse())) {
    const restored = paths.filter((path) => origins.get(path) === origin);
    if (restored.length === 0) continue;
    const result = await snapshots.restore(origin, { from: now, paths: restored });
    if (result.conflicts.length > 0) return { status: "conflict", paths: result.conflicts };
  }
  const more = paths.length > MAX_NAMED_PATHS ? ` and ${paths.length - MAX_NAMED_PATHS} more` : "";
  const named = paths.slice(0, MAX_NAMED_PATHS).join(", ");
  log.append({ type: "undone" });
  log.append({ type: "notice", kind: "undo", text: `The user has undone your latest changes to ${named}${more}.` });
  return { status: "undone", paths };
}

/** For each path that the agent changed, the snapshot from just before it first did; and who else changed one after. */
async function trace(
  steps: readonly Change[],
  snapshots: WorkspaceSnapshots,
): Promise<{ origins: Map<string, string>; editedBetween: string[] }> {
  const origins = new Map<string, string>();
  const editedBetween: string[] = [];
  let previous: string | undefined;
  for (const { before, after } of steps) {
    const byOthers =
      previous === undefined || previous === before ? [] : await snapshots.changedPaths(previous, before);
    editedBetween.push(...byOthers.filter((path) => origins.has(path)));
    for (const path of await snapshots.changedPaths(before, after)) {
      if (!origins.has(path)) origins.set(path, before);
    }
    previous = after;
  }
  return { origins, editedBetween };
}

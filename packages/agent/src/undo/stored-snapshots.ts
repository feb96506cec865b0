import { join } from "node:path";
import type { Store } from "@attractor/store";
import { Snapshots } from "../snapshots/snapshots.js";
import type { WorkspaceSnapshots } from "./undo-turn.js";

/** Where a stored session keeps its snapshots. */
export function snapshotFolder({ home }: Store, sessionId: string): string {
  return join(home, "snapshots", sessionId);
}

/** A stored session's own snapshots. Nothing is made until the first is taken. */
export function storedSnapshots(store: Store, sessionId: string, workspace: string): WorkspaceSnapshots {
  let opening: Promise<Snapshots> | undefined;
  const open = (): Promise<Snapshots> => {
    opening ??= Snapshots.open({ folder: snapshotFolder(store, sessionId), workspace, exclude: [store.home] });
    return opening;
  };
  return {
    take: async () => (await open()).take(),
    changedPaths: async (from, to) => (await open()).changedPaths(from, to),
    diff: async (from, to) => (await open()).diff(from, to),
    restore: async (id, options) => (await open()).restore(id, options),
  };
}

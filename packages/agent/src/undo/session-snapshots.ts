import type { Store } from "@attractor/store";
import { messageOf } from "../environment/system-error.js";
import type { Emit } from "../events/session-event.js";
import type { SessionLog } from "../journal/session-log.js";
import type { Masker } from "../secrets/masker.js";
import { type SnapshotProgress, Snapshots } from "../snapshots/snapshots.js";
import type { AtRisk } from "../snapshots/take/scan-cache.js";
import { listSome } from "../text/excerpt.js";
import { ChangeRecorder } from "./change-recorder.js";
import type { WorkspaceSnapshots } from "./undo.js";

const MAX_NAMED_PATHS = 10;

/** A stored session's snapshots, in its project's store. Nothing is made until the first is taken. */
export function storedSnapshots(
  { home }: Store,
  owner: string,
  workspace: string,
  emit: Emit,
  masker?: Masker,
): WorkspaceSnapshots {
  const onProgress = (progress: SnapshotProgress): void => emit({ type: "snapshot_progress", ...progress });
  let opened: Snapshots | undefined;
  let hasWarned = false;
  const open = async (): Promise<Snapshots> =>
    (opened ??= await Snapshots.open({ home, owner, workspace, onProgress, masker }));
  return {
    async take() {
      const snapshots = await open();
      const id = await snapshots.take();
      // That dependencies are not kept goes without saying.
      const atRisk = hasWarned ? [] : (await snapshots.atRisk()).filter(({ reason }) => reason !== "generated");
      if (atRisk.length > 0) emit({ type: "warning", code: "snapshot", message: describeAtRisk(atRisk) });
      hasWarned = true;
      return id;
    },
    summarize: async (intervals) => (await open()).summarize(intervals),
    revert: async (intervals, options) => (await open()).revert(intervals, options),
  };
}

/** Journals what a session's calls change. The work matters more than being able to undo it, so a failure only warns. */
export function recordChanges(snapshots: WorkspaceSnapshots, log: SessionLog, emit: Emit): ChangeRecorder {
  let isFailing = false;
  return new ChangeRecorder(snapshots, {
    started: (before) => log.append({ type: "change_started", before }),
    ended(interval) {
      isFailing = false;
      log.append({ type: "changed", ...interval });
    },
    failed(error) {
      const message = `Changes cannot be undone for as long as snapshots fail: ${messageOf(error)}`;
      if (!isFailing) emit({ type: "warning", code: "snapshot", message });
      isFailing = true;
    },
  });
}

/** What a restore might not bring back, in a sentence for the user. */
export function describeAtRisk(atRisk: readonly AtRisk[]): string {
  const reasons: Record<AtRisk["reason"], string> = {
    generated: "dependencies or build output",
    linked: "large, so only its deletion can be undone",
    too_large: "too large to copy",
    unreadable: "unreadable",
  };
  const ordered = atRisk.toSorted((a, b) => Number(a.reason === "generated") - Number(b.reason === "generated"));
  const named = ordered.map(({ path, reason }) => `${path} (${reasons[reason]})`);

  return `Snapshots cannot bring these back: ${listSome(named, MAX_NAMED_PATHS)}.`;
}

/** How far a slow snapshot or restore has come, in a few words for the user. */
export function describeProgress({ activity, files }: SnapshotProgress): string {
  return `${activity === "snapshot" ? "Taking a snapshot" : "Restoring"}: ${files.toLocaleString("en-US")} files`;
}

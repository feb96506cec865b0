import type { RunDetail } from "@attractor/server";
import { useEffect, useState, useSyncExternalStore } from "react";
import { api } from "../api/endpoints.js";
import { useResource } from "../api/use-resource.js";
import { RunFold } from "../folds/run-fold.js";
import { isFinal, isUnderWay, rootOf } from "./run-standing.js";
import { RunWatch } from "./run-watch.js";

/** A run may be resumed elsewhere, or lose its process, with no event that reaches this page. */
const POLL_MS = 2000;
const NO_EVENTS = new RunFold();

export interface LiveRun {
  readonly run?: RunDetail;
  readonly error?: Error;
  /** Undefined until the first events have come. */
  readonly fold?: RunFold;
  readonly refresh: () => void;
}

/** A run's report and the fold of its events, both kept up to date. A child run's events come inside its root's. */
export function useRun(id: string): LiveRun {
  const rootId = rootOf(id);
  const [watch] = useState(() => new RunWatch((lastEventId, signal) => api.events(rootId, lastEventId, signal)));
  const { stream, milestones, error: streamError } = useSyncExternalStore(watch.state.subscribe, watch.state.get);
  const report = useResource(id, (signal) => api.run(id, signal), {
    version: milestones,
    pollMs: ({ status }) => (isFinal(status) ? undefined : POLL_MS),
  });
  const run = report.value;
  const isSeen = useIsSeen();

  // A browser allows a server six connections, so a tab that is out of sight gives its own up.
  useEffect(() => {
    if (!isSeen) return;
    const leaving = new AbortController();
    void watch.follow(leaving.signal);
    return () => leaving.abort();
  }, [watch, isSeen]);

  // While a run is under way, each report is a reason to look; otherwise only one that tells of a change.
  const news = run && (isUnderWay(run.status) ? run : run.updatedAt);
  useEffect(() => {
    if (news) watch.wake();
  }, [watch, news]);

  const isOrphan = run?.status === "interrupted" && stream === "ended";
  useEffect(() => {
    if (isOrphan) watch.interrupt();
  }, [watch, isOrphan]);

  const fold = id === rootId ? watch.fold : (watch.fold.descendant(run?.id ?? id) ?? NO_EVENTS);
  return {
    run,
    error: report.error ?? streamError,
    fold: stream === "opening" ? undefined : fold,
    refresh: report.refresh,
  };
}

function useIsSeen(): boolean {
  return useSyncExternalStore(onVisibilityChange, () => !document.hidden);
}

function onVisibilityChange(listener: () => void): () => void {
  document.addEventListener("visibilitychange", listener);
  return () => document.removeEventListener("visibilitychange", listener);
}

import type { Journal, Store } from "@attractor/store";
import { type RunRecord, runFormat } from "./records.js";
import { RunError } from "./run-error.js";

/** The journal of the run that an id, the start of an id, or `last` names. */
export function findRun(store: Store, reference: string): Journal<RunRecord> {
  const info = reference === "last" ? store.list(runFormat, { limit: 1 })[0] : store.find(reference);
  const journal = info && store.journal(runFormat, info.id);
  if (journal) return journal;
  const what = reference === "last" ? "There are no runs" : `There is no run "${reference}"`;
  throw new RunError("not_found", `${what} in ${store.home}. \`attractor runs\` lists them.`);
}

/** Like `findRun`, but refuses a child run, which goes on only with its parent. */
export function findResumable(store: Store, reference: string): Journal<RunRecord> {
  const journal = findRun(store, reference);
  const parentId = store.info(runFormat, journal.id)?.parentId;
  if (parentId) throw new RunError("not_ready", `${journal.id} is a child of run ${parentId}. Resume that one.`);
  return journal;
}

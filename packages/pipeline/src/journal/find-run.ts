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

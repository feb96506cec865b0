import type { Journal, Store } from "@attractor/store";
import type { History } from "./history.js";
import { type RunRecord, runFormat } from "./records.js";
import { RunError } from "./run-error.js";
import type { StageReport } from "./run-fold.js";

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

/** The visits of the stage that `node` or `node@N` names. */
export function visitsOf(
  history: { stages: { values(): Iterable<StageReport> }; path: readonly string[] },
  reference: string,
): StageReport[] {
  const firstAttempts = [...history.stages.values()].filter(({ attempt, landing }) => attempt === 1 && !landing);
  const named = (id: string): StageReport[] => firstAttempts.filter(({ node }) => node === id);
  const [, id = "", number] = /^(.*)@(\d+)$/s.exec(reference) ?? [];
  const visits =
    named(reference).length > 0 ? named(reference) : named(id).filter((_, index) => index + 1 === Number(number));
  if (visits.length > 0) return visits;
  const visited = [...new Set(history.path)].join(", ");
  throw new RunError("not_found", `The run has no stage "${reference}". It visited: ${visited}.`);
}

/** The attempt with this serial, or a node's latest. */
export function attemptOf(history: History, reference: string | number): StageReport {
  const attempts = [...history.stages.values()];
  const attempt = attempts.findLast(
    ({ serial, node, landing }) => reference === serial || (reference === node && !landing),
  );
  if (attempt) return attempt;
  throw new RunError("not_found", `The run has no stage "${reference}".`);
}

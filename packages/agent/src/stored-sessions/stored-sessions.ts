import { existsSync } from "node:fs";
import type { Journal, JournalInfo, ListOptions, Store } from "@attractor/store";
import { historyOf } from "../journal/history.js";
import type { SessionRecord } from "../journal/records.js";
import { type SessionSummary, sessionFormat } from "../journal/session-format.js";
import { SessionLog } from "../journal/session-log.js";
import { SessionState } from "../journal/session-state.js";
import { Masker } from "../secrets/masker.js";
import { Snapshots } from "../snapshots/snapshots.js";
import { deleteSnapshots, shareSnapshots, snapshotStoreOf } from "../snapshots/store/owners.js";
import { discardedWork } from "../undo/discarded-work.js";
import { storedSnapshots } from "../undo/session-snapshots.js";
import {
  diffTurns,
  type RedoResult,
  redoTurn,
  type SessionDiff,
  type UndoResult,
  undoTurn,
  type WorkspaceSnapshots,
} from "../undo/undo.js";
import { toMarkdown } from "./to-markdown.js";

/** A session in a store. To resume it, pass the store and its `id` to `new Session`. */
export type StoredSession = JournalInfo<SessionSummary>;

/** No stored session has this id, or an id that starts with it. */
class UnknownSessionError extends Error {
  override readonly name = "UnknownSessionError";
}

/** The stored sessions, newest first. Those of runs and subagents are listed by their `parentId`. */
export function listSessions(store: Store, options?: ListOptions): StoredSession[] {
  return store.list(sessionFormat, options);
}

/** The sessions that work in a folder, given as its real path. The one that was used last comes first. */
export function sessionsIn(store: Store, workingDirectory: string): StoredSession[] {
  return listSessions(store, { having: { workingDirectory } }).sort((a, b) => b.updatedAt - a.updatedAt);
}

/** The session with this id, or the one whose id starts with it. */
export function findSession(store: Store, idOrPrefix: string): StoredSession {
  const session = store.info(sessionFormat, store.find(idOrPrefix)?.id ?? idOrPrefix);
  if (session) return session;
  throw new UnknownSessionError(`There is no session "${idOrPrefix}".`);
}

/**
 * Copies a session, which may be in use, and returns the copy's id. With `inputs`, the copy stops after that many
 * turns. It starts with nothing spent and no subagents, and no file is touched.
 */
export function forkSession(store: Store, idOrPrefix: string, { inputs = Infinity }: { inputs?: number } = {}): string {
  const journal = journalOf(store, findSession(store, idOrPrefix));
  const kept: SessionRecord[] = [];
  let seen = 0;
  for (const { record } of journal.read()) {
    if (record.type === "input" && ++seen > inputs) break;
    kept.push(record);
  }
  const forked: SessionRecord = { type: "forked", from: journal.id };
  const [first, ...rest] = kept;
  const { id } = store.create(sessionFormat, { records: first ? [first, ...rest, forked] : [forked] });
  shareSnapshots(store.home, journal.id, id);
  return id;
}

/**
 * Deletes a session with its subagents and snapshots. Throws while a process has it open.
 * The session is gone when this returns, and the promise resolves when its snapshots have been pruned.
 */
export function deleteSession(store: Store, idOrPrefix: string): Promise<void> {
  const { id } = findSession(store, idOrPrefix);
  store.delete(id);
  return deleteSnapshots(store.home, id);
}

/** The paths of the user's work that a session threw away, and of which only its snapshots have a copy. */
export async function discardedBySession(store: Store, session: StoredSession): Promise<string[]> {
  const { turns, open } = stateOf(store, session).changes;
  const steps = turns.flatMap((turn) => turn.steps);
  const [{ home }, workspace] = [store, session.summary.workingDirectory];
  if ((steps.length === 0 && !open) || !existsSync(workspace) || !snapshotStoreOf(home, session.id)) return [];
  const snapshots = await Snapshots.open({ home, owner: session.id, workspace });
  const killed = open ? [{ before: open.before, after: await snapshots.take() }] : [];
  return discardedWork(snapshots, [...steps, ...killed], workspace);
}

/** Does what `Session.undo` does, to a stored session that no process has open. It needs no model. */
export function undoSession(store: Store, idOrPrefix: string, { force = false } = {}): Promise<UndoResult> {
  return withSnapshots(store, idOrPrefix, (log, snapshots) => undoTurn(log, snapshots, force));
}

/** Does what `Session.redo` does, to a stored session that no process has open. It needs no model. */
export function redoSession(store: Store, idOrPrefix: string, { force = false } = {}): Promise<RedoResult> {
  return withSnapshots(store, idOrPrefix, (log, snapshots) => redoTurn(log, snapshots, force));
}

/** What a stored session has changed, which may be in use. Secrets in it are masked. */
export async function diffSession(store: Store, idOrPrefix: string): Promise<SessionDiff> {
  const session = findSession(store, idOrPrefix);
  const { workingDirectory: workspace } = session.summary;
  const { changes, configuration } = stateOf(store, session);
  const masker = new Masker({ variables: process.env, workspace, startCommit: configuration?.startCommit ?? null });
  const snapshots = storedSnapshots(store, session.id, workspace, () => undefined, masker);
  return masker.maskData(await diffTurns(changes, snapshots));
}

function stateOf(store: Store, session: StoredSession): SessionState {
  const state = new SessionState();
  for (const { record } of journalOf(store, session).read()) state.apply(record);
  return state;
}

async function withSnapshots<Result>(
  store: Store,
  idOrPrefix: string,
  use: (log: SessionLog, snapshots: WorkspaceSnapshots) => Promise<Result>,
): Promise<Result> {
  const { id, summary } = findSession(store, idOrPrefix);
  const log = new SessionLog({ store, id, masker: new Masker() });
  try {
    return await use(
      log,
      storedSnapshots(store, id, summary.workingDirectory, () => undefined),
    );
  } finally {
    log.close();
  }
}

/** A session's whole history as a Markdown document. */
export function exportSession(store: Store, idOrPrefix: string): string {
  const session = findSession(store, idOrPrefix);
  return toMarkdown(session, historyOf(journalOf(store, session).read()));
}

function journalOf(store: Store, { id }: StoredSession): Journal<SessionRecord> {
  const journal = store.journal(sessionFormat, id);
  if (journal) return journal;
  throw new UnknownSessionError(`The session ${id} has just been deleted.`);
}

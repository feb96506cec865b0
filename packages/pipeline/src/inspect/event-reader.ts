import { type SessionRecord, sessionFormat, storedEventReader } from "@attractor/agent";
import type { Journal, JournalEntry, Store } from "@attractor/store";
import { eventsOf, type RunEvent } from "../journal/events.js";
import { History } from "../journal/history.js";
import { type Delegation, type RunRecord, runFormat } from "../journal/records.js";

/** Gives a journal's events that it has not given before, up to a time. */
export type EventReader = (until: number) => Generator<RunEvent>;

/** Reads a run's journal, and weaves in by time those of the sessions and child runs that its stages hand work to. */
export function runEventReader(store: Store, journal: Journal<RunRecord>): EventReader {
  const runId = journal.id;
  const unread = unreadEntries(journal);
  /** A thread's session serves several stages, so its reader outlives each. */
  const readers = new Map<string, (delegation: Delegation, until: number) => Generator<RunEvent>>();
  const active = new Map<number, Delegation>();
  let history: History | undefined;

  function delegated(until: number): RunEvent[] {
    const events = [...active.values()].flatMap((delegation) => {
      const reader = readers.get(delegation.journalId) ?? delegateReader(store, runId, delegation.journalId);
      if (reader) readers.set(delegation.journalId, reader);
      return [...(reader?.(delegation, until) ?? [])];
    });
    return events.sort((a, b) => a.at - b.at);
  }

  return function* (until) {
    for (const entry of unread(until)) {
      const { record } = entry;
      yield* delegated(entry.at);
      if (history) history.add(entry);
      else history = new History(entry);
      if (record.type === "delegated") active.set(record.serial, record);
      if (record.type === "step") {
        for (const serial of active.keys()) if (history.stages.get(serial)?.status !== "running") active.delete(serial);
      }
      yield* eventsOf(runId, entry, history);
    }
    yield* delegated(until);
  };
}

function delegateReader(
  store: Store,
  runId: string,
  id: string,
): ((delegation: Delegation, until: number) => Generator<RunEvent>) | undefined {
  const child = store.journal(runFormat, id);
  if (child) {
    const read = runEventReader(store, child);
    return function* ({ node, serial }, until) {
      for (const event of read(until)) yield { type: "child", node, serial, event, runId, at: event.at };
    };
  }
  const session: Journal<SessionRecord> | undefined = store.journal(sessionFormat, id);
  if (!session) return undefined;
  const [unread, toEvents] = [unreadEntries(session), storedEventReader(id)];
  return function* ({ node, serial }, until) {
    for (const entry of unread(until)) {
      for (const event of toEvents(entry)) yield { type: "agent", node, serial, event, runId, at: entry.at };
    }
  };
}

function unreadEntries<R>(journal: Journal<R>): (until: number) => Generator<JournalEntry<R>> {
  let seq = 0;
  return function* (until) {
    for (const entry of journal.read(seq)) {
      if (entry.at > until) return;
      seq = entry.seq;
      yield entry;
    }
  };
}

import type { Store } from "@attractor/store";
import { eventsOf, type RunEvent } from "../journal/events.js";
import { findRun } from "../journal/find-run.js";
import { History } from "../journal/history.js";
import { sleep } from "../run/sleep.js";

const POLL_MS = 200;

/** How to read a run's events. */
export interface ReadEventsOptions {
  /** Goes on with new events for as long as a process is running the run. */
  readonly follow?: boolean;
  readonly signal?: AbortSignal;
}

/** A run's stored events, from its start. Those that are only live, such as a model's deltas, are not among them. */
export async function* readRunEvents(
  store: Store,
  reference: string,
  options: ReadEventsOptions = {},
): AsyncGenerator<RunEvent> {
  const { follow = false, signal = new AbortController().signal } = options;
  const journal = findRun(store, reference);
  let history: History | undefined;
  for (let seq = 0; ; await sleep(POLL_MS, signal)) {
    // Asked before the read, so that an owner's last records are never missed.
    const moreToCome = follow && store.isClaimed(journal.id);
    for (const entry of journal.read(seq)) {
      seq = entry.seq;
      if (history) history.add(entry);
      else history = new History(entry);
      yield* eventsOf(journal.id, entry, history);
    }
    if (!moreToCome) return;
  }
}

import type { Store } from "@attractor/store";
import type { RunEvent } from "../journal/events.js";
import { findRun } from "../journal/find-run.js";
import { sleep } from "../run/sleep.js";
import { runEventReader } from "./event-reader.js";

const POLL_MS = 200;

/** How to read a run's events. */
export interface ReadEventsOptions {
  /** Goes on with new events for as long as a process is running the run. */
  readonly follow?: boolean;
  readonly signal?: AbortSignal;
}

/** A run's stored events, from its start, with its agents' whole replies and calls. Deltas are never stored. */
export async function* readRunEvents(
  store: Store,
  reference: string,
  options: ReadEventsOptions = {},
): AsyncGenerator<RunEvent> {
  const { follow = false, signal = new AbortController().signal } = options;
  const journal = findRun(store, reference);
  const read = runEventReader(store, journal);
  for (; follow && store.isClaimed(journal.id); await sleep(POLL_MS, signal)) yield* read(Date.now() - 1);
  yield* read(Number.POSITIVE_INFINITY);
}

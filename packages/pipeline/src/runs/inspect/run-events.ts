import type { Store } from "@attractor/store";
import type { RunEvent } from "../../record/events.js";
import { runFormat } from "../../record/records.js";
import { sleep } from "../sleep.js";
import { RunEventReader } from "./event-reader.js";

const POLL_MS = 200;

/** How to read a run's events. */
export interface ReadEventsOptions {
  /** Goes on with new events for as long as the run is queued, or a process is running it. */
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
  const reader = new RunEventReader(store, reference);
  const { runId } = reader;
  const goesOn = (): boolean => store.info(runFormat, runId)?.summary.status === "queued" || store.isClaimed(runId);
  for (; follow && goesOn(); await sleep(POLL_MS, signal)) yield* reader.read();
  yield* reader.read();
}

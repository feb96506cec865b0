// What stops a `for_each` from beginning more items until a person has had a look.
import type { PipelineNode } from "../language/graph/pipeline.js";
import type { Pause } from "./protocol.js";
import type { Fork, ItemList, RunState } from "./state.js";

export const BRAKES = ["max_items", "failing_items", "pilot"] as const;

export type Brake = (typeof BRAKES)[number];

/** How many items may fail before the first succeeds. */
const MOST_EARLY_FAILURES = 10;

export function isBrake({ cause }: Pause): boolean {
  return BRAKES.some((brake) => brake === cause);
}

/** The brakes that keep a fan's next item from beginning. */
export function brakesOn(state: RunState, { id, parallel }: PipelineNode, fork: Fork): Brake[] {
  const { list } = fork;
  if (!list || state.noBrakes || fork.started >= list.items.length) return [];
  const { length, started } = ownItems(fork, list);
  const isOn = {
    max_items: length > parallel.maxItems,
    failing_items: list.successes === 0 && list.failures >= MOST_EARLY_FAILURES,
    pilot: started >= (parallel.pilot ?? Infinity) && !state.piloted?.includes(id),
  };
  return BRAKES.filter((brake) => isOn[brake] && !list.released.includes(brake));
}

/** A resume is a person's word to go on. One pilot speaks for all later visits to its node. */
export function releaseBrakes(state: RunState, node: PipelineNode, fork: Fork, list: ItemList): void {
  const brakes = brakesOn(state, node, fork);
  list.released = [...list.released, ...brakes];
  if (brakes.includes("pilot")) state.piloted = [...(state.piloted ?? []), node.id];
}

export function pauseFor(brake: Brake, { id, parallel }: PipelineNode, fork: Fork, list: ItemList): Pause {
  const { length, started } = ownItems(fork, list);
  const rest = `Resume the run to go on with the other ${length - started}.`;
  const reasons = {
    max_items: `${id} has ${length} items, and max_items allows ${parallel.maxItems}. Resume the run to go on with them all.`,
    failing_items: `${list.failures} items of ${id} have failed, and none has succeeded. ${rest}`,
    pilot: `${id} has run its pilot, ${started} of ${length} items. ${rest}`,
  };
  return { cause: brake, node: id, fan: fork.order.serial, reason: reasons[brake] };
}

/** How many items this run has to pay for, and how many of those have begun. */
function ownItems({ started, kept }: Fork, { items }: ItemList): { length: number; started: number } {
  const free = kept?.count ?? 0;
  return { length: items.length - free, started: started - free };
}

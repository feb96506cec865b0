// Which goal gates are unsatisfied. An item has gates of its own, and what it leaves unsatisfied shuts the run's exits.
import { failure, type Outcome, reasonOf } from "./outcome.js";
import type { KeptBranch } from "./protocol.js";
import type { Cursor, RunState } from "./state.js";

/** Notes how a gate ended: with the outcome that did not satisfy it, or with none. */
export function recordGate(state: RunState, cursor: Cursor, gate: string, unsatisfied: Outcome | undefined): void {
  const item = innermostItem(state, cursor);
  if (item) item.gates.set(gate, unsatisfied ?? null);
  else if (unsatisfied) state.unsatisfiedGates.set(gate, unsatisfied);
  else state.unsatisfiedGates.delete(gate);
}

/** The first gate that keeps the main cursor from an exit, or an item from its join. */
export function unsatisfiedGate(state: RunState, { item }: Cursor): [gate: string, outcome: Outcome] | undefined {
  for (const [gate, outcome] of item?.gates ?? state.unsatisfiedGates) if (outcome) return [gate, outcome];
  return undefined;
}

/** Hands an item's gates to the run. One stays unsatisfied until the same item passes it, whatever others do. */
export function handOverGates(state: RunState, { item }: Cursor): void {
  if (!item) return;
  for (const [gate, outcome] of item.gates) recordGateOfItem(state, gate, item.label, outcome);
}

/** Counts the gates that a branch passed in an earlier run as passed in this one. */
export function passGates(state: RunState, passed: KeptBranch["passed"]): void {
  for (const { gate, item } of passed) {
    if (item === undefined) state.unsatisfiedGates.delete(gate);
    else recordGateOfItem(state, gate, item, null);
  }
}

function recordGateOfItem(state: RunState, gate: string, label: string, unsatisfied: Outcome | null): void {
  state.gatesOfItems ??= new Map();
  const open = state.gatesOfItems.get(gate) ?? new Map<string, string>();
  state.gatesOfItems.set(gate, open);
  if (unsatisfied) open.set(label, reasonOf(unsatisfied));
  else open.delete(label);
  const [first] = open;
  const others = open.size > 1 ? ` and ${open.size - 1} more` : "";
  if (first) state.unsatisfiedGates.set(gate, failure(`for the item ${first[0]}${others}, ${first[1]}`));
  else state.unsatisfiedGates.delete(gate);
}

export function innermostItem(state: RunState, cursor: Cursor): Cursor["item"] {
  const parent = cursor.branch && state.cursors.get(cursor.branch.parent);
  return cursor.item ?? (parent && innermostItem(state, parent));
}

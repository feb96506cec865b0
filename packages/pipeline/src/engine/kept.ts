// A fork of a run's failed items takes over the branches that succeeded, and does not run them again.
import { passGates } from "./goal-gates.js";
import type { Item } from "./items.js";
import type { KeptBranch } from "./protocol.js";
import { branchCount, branchName, type Cursor, type Fork, type RunState } from "./state.js";

/** Names a branch in any run of a pipeline. An item with another value is another branch, whatever its label. */
export function branchKey(outerKey: string, node: string, name: string, value: Item["value"]): string {
  return outerKey + JSON.stringify([node, name, value]);
}

/** The kept branches of a fork that is about to begin, by position. Each counts once, so a later visit runs it anew. */
export function takeKept(state: RunState, parent: Cursor, fork: Fork): Map<number, KeptBranch> {
  const taken = new Map<number, KeptBranch>();
  if (!state.kept) return taken;
  for (let index = 0; index < branchCount(fork); index++) {
    const kept = state.kept.get(keyOf(state, parent, fork, index));
    if (!kept) continue;
    state.kept.delete(kept.key);
    passGates(state, kept.passed);
    taken.set(index, kept);
  }
  return taken;
}

function keyOf(state: RunState, { branch }: Cursor, fork: Fork, index: number): string {
  const outer = branch && state.cursors.get(branch.parent);
  const outerKey = branch && outer?.phase.type === "forked" ? keyOf(state, outer, outer.phase.fork, branch.index) : "";
  return branchKey(outerKey, fork.order.node, branchName(fork, index), fork.list?.items[index]?.value);
}

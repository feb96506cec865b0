import type { Notice, StageRef } from "../../engine/protocol.js";
import { increment } from "../../engine/state.js";

/** Numbers each node's visits over a whole run, in the order that they begin. The engine starts afresh in each branch. */
export class VisitNumbers {
  readonly #totals = new Map<string, number>();
  readonly #numbers = new Map<string, number>();

  count(notices: readonly Notice[]): void {
    for (const notice of notices) {
      if (notice.type !== "stage_started" || notice.attempt > 1 || notice.resumed) continue;
      this.#numbers.set(keyOf(notice), increment(this.#totals, notice.node));
    }
  }

  of(stage: StageRef): number {
    return this.#numbers.get(keyOf(stage)) ?? stage.visit;
  }
}

function keyOf({ cursor, visit, node }: StageRef): string {
  return `${cursor} ${visit} ${node}`;
}

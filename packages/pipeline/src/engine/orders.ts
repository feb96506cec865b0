import { innermostItem } from "./goal-gates.js";
import type { StageOrder, StageRef } from "./protocol.js";
import { type Cursor, increment, type Transition } from "./state.js";

type Attempt = Pick<StageOrder, "arrival" | "visit" | "attempt" | "delayMs" | "given" | "landing"> &
  Partial<Pick<StageOrder, "isolation">>;

export function refOf({ serial, node, cursor, visit, attempt, landing }: StageRef): StageRef {
  return { serial, node, cursor, visit, attempt, ...(landing && { landing }) };
}

/** Orders a new attempt at the node where the cursor has arrived. */
export function startAttempt(transition: Transition, cursor: Cursor, attempt: Attempt): void {
  const { node } = attempt.arrival;
  const order: StageOrder = {
    node,
    cursor: cursor.id,
    serial: ++transition.state.lastSerial,
    execution: increment(transition.state.executions, node),
    item: innermostItem(transition.state, cursor)?.label,
    restarts: cursor.restarts,
    isolation: attempt.isolation ?? cursor.isolation,
    joins: cursor.joins,
    ...attempt,
  };
  transition.notices.push({ type: "stage_started", ...refOf(order) });
  issue(transition, cursor, order);
}

export function issue(transition: Transition, cursor: Cursor, order: StageOrder): void {
  cursor.phase = { type: "stage", order };
  transition.state.running.set(order.serial, cursor.id);
  transition.commands.push({ type: "run_stage", order });
}

import type { StageOrder, StageRef } from "./protocol.js";
import { type Cursor, increment, type Turn } from "./state.js";

type Attempt = Pick<StageOrder, "arrival" | "visit" | "attempt" | "delayMs" | "given">;

export function refOf({ serial, node, cursor, visit, attempt }: StageRef): StageRef {
  return { serial, node, cursor, visit, attempt };
}

/** Orders a new attempt at the node where the cursor has arrived. */
export function startAttempt(turn: Turn, cursor: Cursor, attempt: Attempt): void {
  const { node } = attempt.arrival;
  const order: StageOrder = {
    ...attempt,
    node,
    cursor: cursor.id,
    serial: ++turn.state.lastSerial,
    execution: increment(turn.state.executions, node),
    restarts: cursor.restarts,
    isolation: cursor.isolation,
    joins: cursor.joins,
  };
  turn.notices.push({ type: "stage_started", ...refOf(order) });
  issue(turn, cursor, order);
}

export function issue(turn: Turn, cursor: Cursor, order: StageOrder): void {
  cursor.phase = { type: "stage", order };
  turn.state.running.set(order.serial, cursor.id);
  turn.commands.push({ type: "run_stage", order });
}

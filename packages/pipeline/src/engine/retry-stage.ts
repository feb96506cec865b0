import type { Backoff } from "../language/graph/retry-policies.js";
import { failureRoute, type Junction, retryRoute } from "./choose-route.js";
import { refOf, startAttempt } from "./orders.js";
import { isFailure, type Outcome, reasonOf } from "./outcome.js";
import type { StageOrder } from "./protocol.js";
import type { Cursor, Turn } from "./state.js";

/** Whether this outcome calls for another attempt, were one left. A judgement that has a route is not asked for twice. */
export function wantsRetry(junction: Junction): boolean {
  const { status, verdict, choice } = junction.outcome;
  if (!isFailure(status) || choice) return false;
  if (status === "retry") return retryRoute(junction) === undefined;
  return !verdict || failureRoute(junction) === undefined;
}

/** What an outcome that wanted another attempt becomes when none is left. It keeps its reason. */
export function afterLastAttempt({ node, outcome }: Junction): Outcome {
  if (outcome.status !== "retry") return outcome;
  return { ...outcome, status: node.allowPartial ? "partial_success" : "fail", failureReason: reasonOf(outcome) };
}

export function retryStage(turn: Turn, cursor: Cursor, order: StageOrder, junction: Junction, random: number): void {
  const { node, outcome } = junction;
  const ref = refOf(order);
  const attempt = order.attempt + 1;
  const delayMs = delayAfter(order.attempt, node.backoff, random);
  cursor.context.set(`internal.retry_count.${node.id}`, order.attempt);
  turn.notices.push(
    { type: "stage_failed", ...ref, status: outcome.status, reason: reasonOf(outcome), willRetry: true },
    { type: "stage_retrying", ...ref, attempt, maxAttempts: node.maxRetries + 1, delayMs },
  );
  startAttempt(turn, cursor, { arrival: order.arrival, visit: order.visit, attempt, delayMs });
}

function delayAfter(attempt: number, { initialDelayMs, factor, maxDelayMs, jitter }: Backoff, random: number): number {
  const delayMs = Math.min(initialDelayMs * factor ** (attempt - 1), maxDelayMs);
  return Math.round(jitter ? delayMs * (0.5 + random) : delayMs);
}

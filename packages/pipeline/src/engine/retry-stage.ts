import type { Backoff } from "../language/graph/retry-policies.js";
import { failureRoute, type RouteInput, retryRoute } from "./choose-route.js";
import { refOf, startAttempt } from "./orders.js";
import { isFailure, type Outcome, reasonOf } from "./outcome.js";
import type { StageOrder } from "./protocol.js";
import type { Cursor, Transition } from "./state.js";

/** Whether this outcome calls for another attempt, were one left. A judgement that has a route is not asked for twice. */
export function wantsRetry(input: RouteInput): boolean {
  const { status, verdict, choice } = input.outcome;
  if (!isFailure(status) || choice) return false;
  if (status === "retry") return retryRoute(input) === undefined;
  return !verdict || failureRoute(input) === undefined;
}

/** What an outcome that wanted another attempt becomes when none is left. It keeps its reason. */
export function afterLastAttempt({ node, outcome }: RouteInput): Outcome {
  if (outcome.status !== "retry") return outcome;
  return { ...outcome, status: node.allowPartial ? "partial_success" : "fail", failureReason: reasonOf(outcome) };
}

export function retryStage(
  transition: Transition,
  cursor: Cursor,
  order: StageOrder,
  input: RouteInput,
  random: number,
): void {
  const { node, outcome } = input;
  const ref = refOf(order);
  const attempt = order.attempt + 1;
  const delayMs = delayAfter(order.attempt, node.backoff, random);
  cursor.context.set(`internal.retry_count.${node.id}`, order.attempt);
  transition.notices.push(
    { type: "stage_failed", ...ref, status: outcome.status, reason: reasonOf(outcome), willRetry: true },
    { type: "stage_retrying", ...ref, attempt, maxAttempts: node.maxRetries + 1, delayMs },
  );
  startAttempt(transition, cursor, { arrival: order.arrival, visit: order.visit, attempt, delayMs });
}

function delayAfter(attempt: number, { initialDelayMs, factor, maxDelayMs, jitter }: Backoff, random: number): number {
  const delayMs = Math.min(initialDelayMs * factor ** (attempt - 1), maxDelayMs);
  return Math.round(jitter ? delayMs * (0.5 + random) : delayMs);
}

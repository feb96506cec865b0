import { setTimeout as sleep } from "node:timers/promises";
import { type Request, type Response, SDKError, StreamError, type StreamEvent } from "@attractor/llm";
import { retryDelayMs } from "@attractor/llm/internal";
import { requestSpend, type Spend } from "../budget/budget.js";
import type { SessionRecord } from "../journal/records.js";
import { TurnPaused } from "../journal/turn-result.js";
import type { LoopContext } from "./loop-context.js";
import { UsageMeter } from "./usage-meter.js";

const HOUR_MS = 3_600_000;
const RETRIES_UNTIL_ANSWERED = 3;

/** The model's own mistake, such as a call that its provider could not parse. Each new try is paid for. */
class UnusableReplyError extends SDKError {
  override readonly name = "UnusableReplyError";
}
const UNUSABLE_REPLY_RETRIES = 2;

/**
 * Streams one request within the budget, and retries after the provider's transient errors.
 * What failed tries cost is recorded here; the caller records the response, with `recordSpend`.
 */
export async function askModel(
  context: LoopContext,
  request: Omit<Request, "model" | "provider">,
  onEvent?: (event: StreamEvent) => void,
): Promise<Response> {
  const { shared, model, provider, settings, signal, emit } = context;
  const began = Date.now();
  let unusable = 0;
  for (let retries = 0; ; retries++) {
    await shared.hooks.beforeRequest?.(signal);
    signal.throwIfAborted();
    const reached = shared.budget.reached();
    if (reached) throw new TurnPaused(reached.bound, reached.reason);
    try {
      return await streamOnce(context, { ...request, model, provider, contextWindow: settings.contextWindow }, onEvent);
    } catch (error) {
      if (!(error instanceof SDKError)) throw error;
      if (error.usage)
        recordSpend(context, { type: "spent", model, spend: requestSpend(error.usage.totalTokens, error.costUsd) });
      if (error instanceof UnusableReplyError && ++unusable > UNUSABLE_REPLY_RETRIES) throw error;
      const delayMs = signal.aborted ? undefined : delayAfter(error, retries, Date.now() - began, context);
      if (delayMs === undefined) throw error;
      emit({ type: "retrying", attempt: retries + 1, delayMs, reason: error.message });
      await sleep(delayMs, undefined, { signal });
    }
  }
}

export function spendOf({ usage, costUsd }: Response): Spend {
  return requestSpend(usage.totalTokens, costUsd);
}

/** Commits the record of a request, and counts what it cost. */
export function recordSpend(
  { log, shared, emit }: LoopContext,
  record: Extract<SessionRecord, { type: "reply" | "spent" }>,
): void {
  shared.budget.add(record.spend);
  log.append(record);
  emit({ type: "spend", model: record.model, spend: record.spend });
}

async function streamOnce(
  { shared, provider, log, signal, emit }: LoopContext,
  request: Request,
  onEvent: ((event: StreamEvent) => void) | undefined,
): Promise<Response> {
  emit({ type: "request_start", model: request.model });
  const meter = new UsageMeter({ model: request.model, provider }, log.state.conversation.estimatedTokens);
  let response: Response | undefined;
  try {
    for await (const event of shared.client.stream(request, { abortSignal: signal })) {
      meter.observe(event);
      if (event.type === "finish") response = meter.fillIn(event.response);
      else onEvent?.(event);
    }
  } catch (error) {
    throw error instanceof SDKError ? meter.charge(error) : error;
  }
  if (!response) throw new StreamError("The stream ended without a reply.");
  shared.retry.answered.add(provider);
  const { finishReason, usage, costUsd } = response;
  if (finishReason.reason !== "error") return response;
  const message = `The model's reply was unusable (${finishReason.raw ?? "no reason was given"}).`;
  throw Object.assign(new UnusableReplyError(message, { retryable: true }), { usage, costUsd });
}

function delayAfter(error: SDKError, retries: number, elapsedMs: number, context: LoopContext): number | undefined {
  const { answered, baseDelayMs, maxElapsedMs = HOUR_MS, retriesUntilAnswered } = context.shared.retry;
  const maxRetries = answered.has(context.provider) ? Infinity : (retriesUntilAnswered ?? RETRIES_UNTIL_ANSWERED);
  const backoffMs = retryDelayMs(error, retries, {
    maxRetries,
    baseDelayMs,
    // The provider may ask for any wait that there is time for.
    ...(error.retryAfterMs !== undefined && { maxDelayMs: Infinity }),
  });
  if (backoffMs === undefined) return undefined;
  // "Retry-After: 0", said for an hour, must not become an hour of requests without a pause.
  const delayMs = Math.max(backoffMs, Math.min(retries, 60) * (baseDelayMs ?? 1000) * 0.25);
  return elapsedMs + delayMs <= maxElapsedMs ? Math.round(delayMs) : undefined;
}

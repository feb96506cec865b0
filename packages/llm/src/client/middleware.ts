import { AbortScope } from "../errors/abort.js";
import type { CallOptions, Request } from "../model/request.js";
import type { Response } from "../model/response.js";
import { finishEvent, foldStream, responseEvents, type StreamEvent } from "../streaming/stream-event.js";

/**
 * Wraps a whole call. In a stream, events flow to the caller while `next` is pending,
 * and the response that this returns is the one in the `finish` event.
 */
export type CallMiddleware = (
  request: Request,
  next: (request: Request) => Promise<Response>,
  options: CallOptions,
) => Promise<Response>;

/** Wraps the events of a call. `complete()` returns the response in the `finish` event that this yields. */
export interface StreamMiddleware {
  stream(
    request: Request,
    next: (request: Request) => AsyncIterable<StreamEvent>,
    options: CallOptions,
  ): AsyncIterable<StreamEvent>;
}

/** Either kind applies to both `complete()` and `stream()`, so no call slips past a logger or a budget. */
export type Middleware = CallMiddleware | StreamMiddleware;

export interface Handler {
  complete(request: Request, options: CallOptions): Promise<Response>;
  stream(request: Request, options: CallOptions): AsyncIterable<StreamEvent>;
}

async function* streamThrough(
  middleware: CallMiddleware,
  inner: Handler,
  request: Request,
  options: CallOptions,
): AsyncGenerator<StreamEvent> {
  const scope = new AbortScope(options.abortSignal);
  const scoped = { ...options, abortSignal: scope.signal };
  const waiting: StreamEvent[] = [];
  let wake: (() => void) | undefined;
  let streamed = false;
  let settled = false;

  async function* relay(changed: Request): AsyncGenerator<StreamEvent> {
    for await (const event of inner.stream(changed, scoped)) {
      if (event.type === "finish" || event.type === "error") {
        yield event;
      } else {
        streamed = true;
        waiting.push(event);
        wake?.();
      }
    }
  }
  const settle = (): void => {
    settled = true;
    wake?.();
  };

  try {
    const outcome = Promise.resolve(middleware(request, (changed) => foldStream(relay(changed)), scoped));
    outcome.then(settle, settle);
    while (!settled || waiting.length > 0) {
      if (waiting.length === 0) await new Promise<void>((resolve) => (wake = resolve));
      yield* waiting.splice(0);
    }
    const response = await outcome;
    yield* streamed ? [finishEvent(response)] : responseEvents(response);
  } finally {
    if (!settled) scope.abort();
    scope.release();
  }
}

/** Puts one middleware around a handler. */
export function wrap(inner: Handler, middleware: Middleware): Handler {
  if (typeof middleware === "function") {
    return {
      complete: (request, options) => middleware(request, (changed) => inner.complete(changed, options), options),
      stream: (request, options) => streamThrough(middleware, inner, request, options),
    };
  }
  const stream: Handler["stream"] = (request, options) =>
    middleware.stream(request, (changed) => inner.stream(changed, options), options);
  return { stream, complete: (request, options) => foldStream(stream(request, options)) };
}

import type { ProviderAdapter } from "../adapter/provider-adapter.js";
import { costOf, getModelInfo } from "../catalog/catalog.js";
import { knownProviders } from "../catalog/known-providers.js";
import { Client } from "../client/client.js";
import type { Middleware } from "../client/middleware.js";
import { untilAborted } from "../errors/abort.js";
import { classifyError } from "../errors/classify-error.js";
import { SDKError } from "../errors/errors.js";
import { type ContentPart, parseToolCall, storedToolCall } from "../model/content.js";
import type { CallOptions, Request } from "../model/request.js";
import { createResponse, type Response } from "../model/response.js";
import { foldStream, responseEvents, type StreamEvent } from "../streaming/stream-event.js";
import { planReply, type Script } from "./script.js";
import type { PlannedReply, ScriptedFailure } from "./wire-formats/wire-format.js";

/** A client whose model is a script. */
export interface ScriptedClient extends Client {
  /** What it has been asked, in order. */
  readonly requests: Request[];
}

function responseOf(reply: PlannedReply, provider: string, model: string): Response {
  const content: ContentPart[] = [];
  if (reply.reasoning !== undefined) content.push({ kind: "thinking", thinking: { text: reply.reasoning } });
  if (reply.pieces.length > 0) content.push({ kind: "text", text: reply.pieces.join("") });
  for (const { id, name, argumentText } of reply.calls) {
    content.push({ kind: "tool_call", toolCall: storedToolCall(parseToolCall(id, name, argumentText)) });
  }
  return createResponse({
    id: reply.id,
    provider,
    model,
    message: { role: "assistant", content },
    finishReason: { reason: reply.finishReason },
    usage: reply.usage,
    costUsd: costOf(reply.usage, getModelInfo(model)),
  });
}

function errorOf(failure: SDKError | ScriptedFailure, provider: string): SDKError {
  if (failure instanceof SDKError) return failure;
  const { status, message = "A scripted failure.", code, retryAfterMs } = failure;
  const headers = new Headers({ "retry-after-ms": String(retryAfterMs) });
  return classifyError({ provider, status, headers, body: { error: { message, code } } });
}

/**
 * A client for tests that answers any model from a script, with no network. Known models have their real prices.
 * Like a provider, it refuses a conversation whose tool calls and results do not pair up.
 */
export function scriptedClient(script: Script, options: { middleware?: readonly Middleware[] } = {}): ScriptedClient {
  const requests: Request[] = [];

  async function* stream(request: Request, { abortSignal: signal }: CallOptions = {}): AsyncGenerator<StreamEvent> {
    const { provider = "scripted", model } = request;
    const n = requests.push({ ...request, messages: [...request.messages] }) - 1;
    const reply = await untilAborted(planReply(script, { n, request, signal }), signal);
    const error = reply.error && errorOf(reply.error, provider);
    if (error && !reply.hasContent) throw error;

    const response = responseOf(reply, provider, model);
    for (const event of responseEvents(response)) {
      if (event.type === "finish" && error) {
        throw Object.assign(error, { usage: response.usage, costUsd: response.costUsd });
      }
      if (event.type === "text_delta") yield* reply.pieces.map((delta) => ({ ...event, delta }));
      else yield event;
    }
  }

  const adapter: ProviderAdapter = {
    name: "scripted",
    stream,
    complete: (request, callOptions) => foldStream(stream(request, callOptions)),
  };
  const providers = Object.fromEntries([...Object.keys(knownProviders), "scripted"].map((name) => [name, adapter]));
  return Object.assign(new Client({ ...options, providers, defaultProvider: "scripted" }), { requests });
}

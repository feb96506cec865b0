import {
  costOf,
  getModelInfo,
  type ModelReference,
  type Response,
  type SDKError,
  type StreamEvent,
  type Usage,
} from "@attractor/llm";
import { estimateTokens } from "../journal/conversation.js";

/** Estimates the tokens of one request that its server does not count, which would otherwise never reach a bound. */
export class UsageMeter {
  readonly #model: ModelReference;
  readonly #sentTokens: number;
  #written = "";

  constructor(model: ModelReference, sentTokens: number) {
    this.#model = model;
    this.#sentTokens = sentTokens;
  }

  observe(event: StreamEvent): void {
    if (event.type === "text_delta" || event.type === "tool_call_delta") this.#written += event.delta;
    else if (event.type === "reasoning_delta") this.#written += event.reasoningDelta;
  }

  /** The response, with an estimate for each count that it lacks. */
  fillIn(response: Response): Response {
    const reported = response.usage;
    const { usage, costUsd } = this.#priced(reported, reported.outputTokens || estimateTokens(this.#written));
    if (usage.totalTokens === reported.totalTokens) return response;
    return { ...response, usage, costUsd: costUsd ?? response.costUsd };
  }

  /** A reply that broke off is billed too, but most protocols count its tokens only at its end. */
  charge(error: SDKError): SDKError {
    const outputTokens = estimateTokens(this.#written);
    if (outputTokens <= (error.usage?.outputTokens ?? 0)) return error;
    const { usage, costUsd } = this.#priced(error.usage, outputTokens);
    return Object.assign(error, { usage, costUsd: costUsd ?? error.costUsd });
  }

  #priced(reported: Usage | undefined, outputTokens: number) {
    const inputTokens = reported?.inputTokens || this.#sentTokens;
    const usage = { ...reported, inputTokens, outputTokens, totalTokens: inputTokens + outputTokens };
    return { usage, costUsd: costOf(usage, getModelInfo(this.#model.model, this.#model.provider)) };
  }
}

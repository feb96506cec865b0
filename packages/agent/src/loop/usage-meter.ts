import { costOf, type Pricing, type Response, type SDKError, type StreamEvent, type Usage } from "@attractor/llm";
import { requestSpend, type Spend } from "../budget/budget.js";
import { estimateTokens } from "../journal/conversation.js";

/** An estimate counts four characters to a token, and no token is shorter than one. */
const MOST_TOKENS_PER_ESTIMATED = 4;

/** Prices one request, and estimates the tokens that its server does not count, which would never reach a bound. */
export class UsageMeter {
  readonly #pricing: Pricing | undefined;
  readonly #sentTokens: number;
  #written = "";

  constructor(pricing: Pricing | undefined, sentTokens: number) {
    this.#pricing = pricing;
    this.#sentTokens = sentTokens;
  }

  /** The most that the request can cost: all of its input written to the cache, and the longest reply. */
  atWorst(window: number, outputTokens: number): Spend {
    const inputTokens = Math.min(window, this.#sentTokens * MOST_TOKENS_PER_ESTIMATED);
    const totalTokens = inputTokens + outputTokens;
    return this.spendOf({ inputTokens, outputTokens, totalTokens, cacheWriteTokens: inputTokens }, undefined);
  }

  /** What a usage counts for. A cost that the client has stated stands. */
  spendOf(usage: Usage, statedUsd: number | undefined): Spend {
    const costUsd = statedUsd ?? costOf(usage, this.#pricing?.prices);
    if (statedUsd !== undefined || !this.#pricing?.assumed) return requestSpend(usage.totalTokens, costUsd);
    return { ...requestSpend(usage.totalTokens, undefined), assumedUsd: costUsd };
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
    return { usage, costUsd: this.#pricing?.assumed ? undefined : costOf(usage, this.#pricing?.prices) };
  }
}

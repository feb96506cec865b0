import { CHARACTERS_PER_TOKEN } from "../journal/conversation.js";

const FULL_SHARE = 0.8;
const RESULT_SHARE = 0.25;
const LEAST_RESULT_LIMIT = 2000;
const SMALLEST_SERVED_WINDOW = 2048;

/** How many tokens fit: what was declared, or less where the provider has shown that. */
export class ContextWindow {
  /** Compactions in a row that failed, or after which the window was still full. */
  futileCompactions = 0;
  readonly #declared: number;
  readonly #mayDropInput: boolean;
  #shown: { readonly size: number; readonly by: "overflow" | "usage" } | undefined;
  #fullBefore = false;
  #warnedOfDropping = false;

  /** `mayDropInput` is for servers that may cut a long prompt instead of refusing it, as local ones do. */
  constructor(declared: number, mayDropInput: boolean) {
    this.#declared = declared;
    this.#mayDropInput = mayDropInput;
  }

  get size(): number {
    return this.#shown?.size ?? this.#declared;
  }

  /** The most characters of one tool result. */
  get resultLimit(): number {
    return Math.max(LEAST_RESULT_LIMIT, Math.floor(this.size * RESULT_SHARE * CHARACTERS_PER_TOKEN));
  }

  /** How full the next request makes the window. `filled` is said once, and then `full`. */
  observeRequest(tokens: number): "roomy" | "filled" | "full" {
    const before = this.#fullBefore;
    this.#fullBefore = tokens > this.size * FULL_SHARE;
    if (this.#fullBefore) return before ? "full" : "filled";
    this.futileCompactions = 0;
    return "roomy";
  }

  /** The provider refused a request of this size. */
  observeOverflow(tokens: number): void {
    this.#shown = { size: Math.floor(Math.min(this.size, tokens) * 0.9), by: "overflow" };
  }

  /** Compares what was sent with what the provider counted. Returns a warning, once, if much of it went missing. */
  observeReply(sentTokens: number, countedTokens: number): string | undefined {
    const accepted = this.#shown?.by === "overflow" ? Math.max(sentTokens, countedTokens) : countedTokens;
    if (accepted > this.size) this.#shown = undefined;

    const dropped = countedTokens >= SMALLEST_SERVED_WINDOW / 2 && countedTokens < sentTokens * 0.6;
    if (!this.#mayDropInput || !dropped) return undefined;
    // A low count may also mean that cached tokens go uncounted. One just under a power of two is a window.
    const served = 2 ** Math.ceil(Math.log2(countedTokens));
    const isWindow = served >= SMALLEST_SERVED_WINDOW && countedTokens > served * 0.95;
    if (isWindow) this.#shown = { size: Math.min(served, this.size), by: "usage" };
    if (this.#warnedOfDropping) return undefined;
    this.#warnedOfDropping = true;
    return (
      `About ${sentTokens} tokens were sent, but the server counted ${countedTokens}: it may be dropping part of the ` +
      `prompt. Raise its context length.${isWindow ? ` Until then the session keeps within ${this.size} tokens.` : ""}`
    );
  }
}

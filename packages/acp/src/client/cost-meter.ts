// What an agent's work costs. Agents report that late or never, so an estimate counts against the bounds meanwhile.
// It is journaled as tokens of unknown price, and taken back when something better is known.
import type { UsageUpdate } from "@agentclientprotocol/sdk";
import type { Spend } from "@attractor/agent";
import { estimateTokens } from "@attractor/agent/internal";
import { costOf, getModelInfo, type Usage } from "@attractor/llm";
import { assumedPrices } from "@attractor/llm/internal";
import type { PromptReply, ReportedUsage } from "./connection.js";
import { withoutProvider } from "./session-options.js";

/** About what the agents' own prompts and tools take up. */
const OWN_PROMPT_TOKENS = 12_000;
/** Text that goes on and on, with no call, must reach a bound too. */
const LONGEST_REPLY_TOKENS = 16_000;
/** Whole multiples of this add up exactly, so that an estimate which is taken back leaves nothing. */
const DOLLAR_GRAIN = 2 ** -30;

export interface MeterOptions {
  readonly provider: string | undefined;
  /** The session's running total when it last reported one. */
  readonly reportedUsd: number;
  /** Journals a spend, which may be negative, with the running total that led to it. */
  onSpend(spend: Spend, reportedUsd?: number): void;
}

export class CostMeter {
  /** The model that answers, as the agent names it. */
  model: string | undefined;
  readonly #options: MeterOptions;
  #reportedUsd: number;
  /** The size of the last request, which the next is taken to find in the cache, and what has been added since. */
  #sent = 0;
  #added = OWN_PROMPT_TOKENS;
  #written = 0;
  /** The size of its context, if it says. */
  #context = 0;
  /** Of the current prompt: the tokens and requests that were counted, what is still a guess, and whether a cost has come. */
  #counted = 0;
  #requests = 0;
  #guessed = { tokens: 0, usd: 0 };
  #isReported = false;

  constructor(options: MeterOptions) {
    this.#options = options;
    this.#reportedUsd = options.reportedUsd;
  }

  /** Text that the model will read: a prompt, or a call's output. */
  read(text: string): void {
    this.#added += estimateTokens(text);
  }

  wrote(text: string): void {
    this.#written += estimateTokens(text);
    if (this.#written > LONGEST_REPLY_TOKENS) this.requestEnded();
  }

  /** Counts one request of the agent's to its model, if anything has come of one. */
  requestEnded(): void {
    if (this.#written === 0) return;
    const inputTokens = this.#sent + this.#added;
    const totalTokens = inputTokens + this.#written;
    const usd = this.#assumedCost({
      inputTokens,
      outputTokens: this.#written,
      totalTokens,
      cacheReadTokens: this.#sent,
    });
    [this.#sent, this.#added, this.#written] = [inputTokens, this.#written, 0];
    this.#counted += totalTokens;
    this.#requests++;
    this.#guessed = { tokens: this.#guessed.tokens + totalTokens, usd: this.#guessed.usd + usd };
    this.#options.onSpend({ costUsd: 0, tokens: totalTokens, unpricedTokens: totalTokens, assumedUsd: usd });
  }

  /** A cost in anything but dollars, such as a plan's credits, is no price. */
  update({ used, cost }: UsageUpdate): void {
    if (used > 0) [this.#context, this.#sent, this.#added] = [used, used, 0];
    if (cost?.currency.toUpperCase() !== "USD" || !(cost.amount > 0)) return;
    // A total that has fallen is that of a new process, which began again at nothing.
    const costUsd = cost.amount >= this.#reportedUsd ? cost.amount - this.#reportedUsd : cost.amount;
    if (costUsd === 0) return;
    this.#reportedUsd = cost.amount;
    this.#isReported = true;
    this.#replaceGuess({ costUsd, tokens: 0, unpricedTokens: 0 }, cost.amount);
  }

  /** Settles a prompt. If that was broken off, what came after its last report stays a guess. */
  promptEnded(reply: PromptReply | undefined): void {
    this.requestEnded();
    const isWhole = reply !== undefined && reply.stopReason !== "cancelled";
    const reported = reply?.usage && usageOf(reply.usage);
    // Some count only their last request, which shows in a total that is no more than one context.
    const usage =
      reported && (this.#requests <= 1 || reported.totalTokens > this.#context * 1.1) ? reported : undefined;
    const [only, ...others] = reply?._meta?.quota.model_usage ?? [];
    if (only && others.length === 0) this.model = only.model;
    const tokens = usage ? usage.totalTokens - this.#counted : 0;
    if (this.#isReported) {
      if (isWhole || usage) this.#replaceGuess({ costUsd: 0, tokens, unpricedTokens: 0 });
    } else if (usage) {
      const costUsd = costOf(usage, getModelInfo(withoutProvider(this.model ?? "")));
      const unknown = { costUsd: 0, unpricedTokens: usage.totalTokens, assumedUsd: this.#assumedCost(usage) };
      this.#replaceGuess({ tokens, ...(costUsd === undefined ? unknown : { costUsd, unpricedTokens: 0 }) });
    }
    this.#counted = 0;
    this.#requests = 0;
    this.#guessed = { tokens: 0, usd: 0 };
    this.#isReported = false;
  }

  #replaceGuess(known: Spend, reportedUsd?: number): void {
    const { tokens, usd } = this.#guessed;
    this.#guessed = { tokens: 0, usd: 0 };
    const assumedUsd = (known.assumedUsd ?? 0) - usd;
    const spend = { ...known, unpricedTokens: known.unpricedTokens - tokens, ...(assumedUsd !== 0 && { assumedUsd }) };
    if (Object.values(spend).some(Boolean)) this.#options.onSpend(spend, reportedUsd);
  }

  #assumedCost(usage: Usage): number {
    const prices = assumedPrices(withoutProvider(this.model ?? ""), this.#options.provider ?? "");
    return Math.ceil((costOf(usage, prices) ?? 0) / DOLLAR_GRAIN) * DOLLAR_GRAIN;
  }
}

/** Agents differ on whether cached tokens are part of the input, and agree on the total. */
function usageOf(reported: ReportedUsage): Usage | undefined {
  const cacheReadTokens = reported.cachedReadTokens ?? 0;
  const cacheWriteTokens = reported.cachedWriteTokens ?? 0;
  const outputTokens = reported.outputTokens + (reported.thoughtTokens ?? 0);
  const totalTokens = reported.totalTokens ?? reported.inputTokens + cacheReadTokens + cacheWriteTokens + outputTokens;
  const inputTokens = Math.max(reported.inputTokens, totalTokens - outputTokens);
  return totalTokens > 0 ? { inputTokens, outputTokens, totalTokens, cacheReadTokens, cacheWriteTokens } : undefined;
}

/** What model requests have used. */
export interface Spend {
  /** The cost of the requests whose model has a known price. */
  readonly costUsd: number;
  /** Input and output tokens of all requests. */
  readonly tokens: number;
  /** The part of `tokens` that `costUsd` does not cover, because the model's price is unknown. */
  readonly unpricedTokens: number;
}

/** The spend of no requests. */
export const noSpend: Spend = { costUsd: 0, tokens: 0, unpricedTokens: 0 };

/** The sum of two spends. */
export function addSpend(a: Spend, b: Spend): Spend {
  return {
    costUsd: a.costUsd + b.costUsd,
    tokens: a.tokens + b.tokens,
    unpricedTokens: a.unpricedTokens + b.unpricedTokens,
  };
}

/** The spend of one request, whose cost may be unknown. */
export function requestSpend(tokens: number, costUsd: number | undefined): Spend {
  return { costUsd: costUsd ?? 0, tokens, unpricedTokens: costUsd === undefined ? tokens : 0 };
}

/** Bounds on spending. `Infinity` lifts one. */
export interface BudgetLimits {
  /** Default: 25. */
  readonly maxCostUsd?: number | undefined;
  /** Counts every token. Without it, models that have no known price get 20 million tokens. */
  readonly maxTokensTotal?: number | undefined;
}

/** Which bound was reached, and a sentence that says so. */
export interface ReachedBound {
  readonly bound: "max_cost" | "max_tokens_total";
  readonly reason: string;
}

export const DEFAULT_MAX_COST_USD = 25;
export const DEFAULT_MAX_UNPRICED_TOKENS = 20_000_000;

/** A running total with bounds. Sessions that share one are bounded together. */
export class Budget {
  readonly limits: BudgetLimits;
  #spent: Spend;

  constructor(limits: BudgetLimits = {}, spentSoFar: Spend = noSpend) {
    for (const name of ["maxCostUsd", "maxTokensTotal"] as const) {
      const limit = limits[name];
      // NaN compares false with everything, so it would silently lift the bound.
      if (limit !== undefined && !(limit >= 0)) throw new RangeError(`${name} must be 0 or more, not ${limit}.`);
    }
    this.limits = limits;
    this.#spent = spentSoFar;
  }

  /** All that has been counted. */
  get spent(): Spend {
    return this.#spent;
  }

  add(spend: Spend): void {
    this.#spent = addSpend(this.#spent, spend);
  }

  /** The bound that forbids another request, if any does. */
  reached(): ReachedBound | undefined {
    const { maxCostUsd = DEFAULT_MAX_COST_USD, maxTokensTotal } = this.limits;
    const { costUsd, tokens, unpricedTokens } = this.#spent;
    if (costUsd >= maxCostUsd) {
      return { bound: "max_cost", reason: `Spent ${dollars(costUsd)}, and the limit is ${dollars(maxCostUsd)}.` };
    }
    const used = maxTokensTotal === undefined ? unpricedTokens : tokens;
    const limit = maxTokensTotal ?? DEFAULT_MAX_UNPRICED_TOKENS;
    if (used < limit) return undefined;
    const which = maxTokensTotal === undefined ? "tokens of models with no known price" : "tokens";
    return { bound: "max_tokens_total", reason: `Used ${grouped(used)} ${which}, and the limit is ${grouped(limit)}.` };
  }
}

function dollars(amount: number): string {
  return `$${amount > 0 && amount < 0.01 ? amount.toPrecision(2) : amount.toFixed(2)}`;
}

function grouped(count: number): string {
  return count.toLocaleString("en-US");
}

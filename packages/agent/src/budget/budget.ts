import { EventEmitter, once } from "node:events";

/** What model requests have used. */
export interface Spend {
  /** The cost of the requests whose model has a known price. */
  readonly costUsd: number;
  /** Input and output tokens of all requests. */
  readonly tokens: number;
  /** The part of `tokens` that `costUsd` does not cover, because the model's price is unknown. */
  readonly unpricedTokens: number;
  /** What the bound on cost counts for those of them that were a hosted model's. */
  readonly assumedUsd?: number;
}

/** The spend of no requests. */
export const noSpend: Spend = { costUsd: 0, tokens: 0, unpricedTokens: 0 };

/** The sum of two spends. */
export function addSpend(a: Spend, b: Spend): Spend {
  const assumedUsd = (a.assumedUsd ?? 0) + (b.assumedUsd ?? 0);
  return {
    costUsd: a.costUsd + b.costUsd,
    tokens: a.tokens + b.tokens,
    unpricedTokens: a.unpricedTokens + b.unpricedTokens,
    ...(assumedUsd > 0 && { assumedUsd }),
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
  readonly #parent: Budget | undefined;
  /** The most that each request in flight may cost. */
  readonly #inFlight = new Set<{ readonly most: Spend }>();
  /** The root's tells the requests that wait, in any budget below it, that one has ended. */
  readonly #ends = new EventEmitter().setMaxListeners(0);
  #spent: Spend;

  /** What it counts, a `parent` counts too, and both bounds hold. */
  constructor(limits: BudgetLimits = {}, spentSoFar: Spend = noSpend, parent?: Budget) {
    for (const name of ["maxCostUsd", "maxTokensTotal"] as const) {
      const limit = limits[name];
      // NaN compares false with everything, so it would silently lift the bound.
      if (limit !== undefined && !(limit >= 0)) throw new RangeError(`${name} must be 0 or more, not ${limit}.`);
    }
    this.limits = limits;
    this.#spent = spentSoFar;
    this.#parent = parent;
  }

  /** @internal The outermost budget that it counts toward, which may be itself. */
  get root(): Budget {
    return this.#parent?.root ?? this;
  }

  /** All that has been counted. */
  get spent(): Spend {
    return this.#spent;
  }

  add(spend: Spend): void {
    this.#spent = addSpend(this.#spent, spend);
    this.#parent?.add(spend);
  }

  /** The bound that forbids another request, if any does. */
  reached(): ReachedBound | undefined {
    return this.#parent?.reached() ?? boundReached(this.limits, this.spent);
  }

  /**
   * Sends a request that costs `most` at worst, unless a bound is reached. It waits while those in flight could reach
   * one, so a bound is passed by one reply at most. `send` must `add` what it spent before it settles.
   */
  async admit<T>(most: Spend, signal: AbortSignal, send: () => Promise<T>): Promise<{ sent: T } | ReachedBound> {
    while (!this.reached() && this.#couldBeReached()) await once(this.root.#ends, "end", { signal });
    const reached = this.reached();
    if (reached) return reached;
    const request = { most };
    for (const budget of this.#withParents()) budget.#inFlight.add(request);
    try {
      return { sent: await send() };
    } finally {
      for (const budget of this.#withParents()) budget.#inFlight.delete(request);
      this.root.#ends.emit("end");
    }
  }

  #couldBeReached(): boolean {
    return this.#withParents().some((budget) => {
      const atWorst = [...budget.#inFlight].reduce((total, { most }) => addSpend(total, most), budget.spent);
      return boundReached(budget.limits, atWorst) !== undefined;
    });
  }

  #withParents(): Budget[] {
    return [this, ...(this.#parent ? this.#parent.#withParents() : [])];
  }
}

function boundReached(limits: BudgetLimits, spend: Spend): ReachedBound | undefined {
  const { maxCostUsd = DEFAULT_MAX_COST_USD, maxTokensTotal } = limits;
  const { costUsd, assumedUsd = 0, tokens, unpricedTokens } = spend;
  if (costUsd + assumedUsd >= maxCostUsd) {
    const assumed = assumedUsd > 0 ? `, of which ${dollars(assumedUsd)} is at assumed prices` : "";
    const reason = `Spent ${dollars(costUsd + assumedUsd)}${assumed}, and the limit is ${dollars(maxCostUsd)}.`;
    return { bound: "max_cost", reason };
  }
  const used = maxTokensTotal === undefined ? unpricedTokens : tokens;
  const limit = maxTokensTotal ?? DEFAULT_MAX_UNPRICED_TOKENS;
  if (used < limit) return undefined;
  const which = maxTokensTotal === undefined ? "tokens of models with no known price" : "tokens";
  return { bound: "max_tokens_total", reason: `Used ${grouped(used)} ${which}, and the limit is ${grouped(limit)}.` };
}

function dollars(amount: number): string {
  return `$${amount > 0 && amount < 0.01 ? amount.toPrecision(2) : amount.toFixed(2)}`;
}

function grouped(count: number): string {
  return count.toLocaleString("en-US");
}

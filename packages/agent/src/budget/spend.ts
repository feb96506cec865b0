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

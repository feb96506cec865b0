import { type JsonObject, withoutUndefined } from "./json.js";

/** Token counts, which mean the same on every provider. */
export interface Usage {
  /** The whole prompt, cached or not. */
  inputTokens: number;
  /** The whole reply, reasoning included. */
  outputTokens: number;
  totalTokens: number;
  /** The part of the output that was reasoning. */
  reasoningTokens?: number;
  /** The part of the input that was read from the cache. */
  cacheReadTokens?: number;
  /** The part of the input that was written to the cache. */
  cacheWriteTokens?: number;
  /** The provider's own figures. */
  raw?: JsonObject;
}

export function createUsage(counts: Partial<Usage> = {}): Usage {
  const { inputTokens = 0, outputTokens = 0 } = counts;
  return withoutUndefined({ ...counts, inputTokens, outputTokens, totalTokens: inputTokens + outputTokens });
}

/** Streamed counts are running totals: each replaces the one before, unless it is null or absent. */
export function latestCounts<Counts extends object>(earlier: Counts, later: Counts): Counts {
  return { ...later, ...earlier, ...Object.fromEntries(Object.entries(later).filter(([, count]) => count !== null)) };
}

function sum(a: number | undefined, b: number | undefined): number | undefined {
  return a === undefined && b === undefined ? undefined : (a ?? 0) + (b ?? 0);
}

/** Adds two usages. A count that neither has stays absent. */
export function addUsage(a: Usage, b: Usage): Usage {
  return createUsage({
    inputTokens: a.inputTokens + b.inputTokens,
    outputTokens: a.outputTokens + b.outputTokens,
    reasoningTokens: sum(a.reasoningTokens, b.reasoningTokens),
    cacheReadTokens: sum(a.cacheReadTokens, b.cacheReadTokens),
    cacheWriteTokens: sum(a.cacheWriteTokens, b.cacheWriteTokens),
  });
}

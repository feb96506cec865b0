import { asCount, createUsage, type Usage } from "../../model/usage.js";

export type Counts = {
  prompt_tokens?: number;
  completion_tokens?: number;
  total_tokens?: number;
  prompt_tokens_details?: { cached_tokens?: number; cache_write_tokens?: number } | null;
  completion_tokens_details?: { reasoning_tokens?: number } | null;
  prompt_cache_hit_tokens?: number;
  cached_tokens?: number;
  cost?: unknown;
  is_byok?: boolean;
  cost_details?: { upstream_inference_cost?: number | null };
};

export function readUsage(counts: Counts): Usage {
  const inputTokens = asCount(counts.prompt_tokens) ?? 0;
  const completion = asCount(counts.completion_tokens) ?? 0;
  const details = counts.prompt_tokens_details;
  const reasoningTokens = asCount(counts.completion_tokens_details?.reasoning_tokens);
  // xAI counts reasoning beside the completion, not inside it. Its total gives that away.
  const beside =
    reasoningTokens && counts.total_tokens === inputTokens + completion + reasoningTokens ? reasoningTokens : 0;
  return createUsage({
    inputTokens,
    outputTokens: completion + beside,
    reasoningTokens,
    cacheReadTokens: details?.cached_tokens ?? counts.prompt_cache_hit_tokens ?? counts.cached_tokens,
    cacheWriteTokens: details?.cache_write_tokens,
    raw: counts,
  });
}

/** OpenRouter states its price. With the user's own key that is only its fee, and the provider's bill comes on top. */
export function statedCost({ cost, is_byok: hasOwnKey, cost_details: details }: Counts): number | undefined {
  const fee = asCount(cost);
  return fee === undefined ? undefined : fee + ((hasOwnKey && asCount(details?.upstream_inference_cost)) || 0);
}

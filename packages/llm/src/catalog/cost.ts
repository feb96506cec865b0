import { asObject } from "../model/json.js";
import { asCount, type Usage } from "../model/usage.js";
import type { ModelInfo } from "./model-info.js";

/** Anthropic bills a cache write that lasts an hour at twice the input price. */
const HOUR_CACHE_FACTOR = 2;

/** What `usage` costs on a model, in US dollars. Undefined if the model or its price is unknown. */
export function costOf(usage: Usage, model: ModelInfo | undefined): number | undefined {
  const prices = model?.priceTiers?.findLast((tier) => usage.inputTokens > tier.inputTokensAbove) ?? model;
  const input = prices?.inputCostPerMillion;
  const output = prices?.outputCostPerMillion;
  if (input === undefined || output === undefined) return undefined;

  const { cacheReadTokens: read = 0, cacheWriteTokens: written = 0 } = usage;
  const writtenForAnHour = asCount(asObject(usage.raw?.cache_creation).ephemeral_1h_input_tokens) ?? 0;
  const perMillion =
    Math.max(0, usage.inputTokens - read - written) * input +
    read * (prices?.cacheReadCostPerMillion ?? input) +
    (written - writtenForAnHour) * (prices?.cacheWriteCostPerMillion ?? input) +
    writtenForAnHour * input * HOUR_CACHE_FACTOR +
    usage.outputTokens * output;
  return perMillion / 1_000_000;
}

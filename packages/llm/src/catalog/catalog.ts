import { asObject } from "../model/json.js";
import type { ReasoningEffort } from "../model/request.js";
import { asCount, type Usage } from "../model/usage.js";

import data from "./models.json" with { type: "json" };

// JSON imports widen the effort names to strings. A test checks the file against this type.
const MODELS = data as ModelInfo[];

const DATE_SUFFIX = /-(\d{8}|\d{4}-\d\d-\d\d)$/;

/** The catalog's entry for an id, an alias or a dated snapshot of an id. Undefined for an unknown model. */
export function getModelInfo(id: string, provider?: string): ModelInfo | undefined {
  const models = listModels(provider);
  const undated = id.replace(DATE_SUFFIX, "");
  return (
    models.find((model) => model.id === id) ??
    models.find((model) => model.id === undated || model.aliases.includes(id))
  );
}

/** The known models, of one provider or of all. Each provider's newest and best come first. */
export function listModels(provider?: string): ModelInfo[] {
  return MODELS.filter((model) => provider === undefined || model.provider === provider);
}

const CAPABILITIES = { reasoning: "supportsReasoning", vision: "supportsVision", tools: "supportsTools" } as const;

/** A provider's newest flagship model, or its newest with a capability. */
export function getLatestModel(provider: string, capability?: "reasoning" | "vision" | "tools"): ModelInfo | undefined {
  return listModels(provider).find((model) => capability === undefined || model[CAPABILITIES[capability]]);
}

/** Prices in US dollars for a million tokens. */
export interface Prices {
  inputCostPerMillion?: number;
  outputCostPerMillion?: number;
  cacheReadCostPerMillion?: number;
  cacheWriteCostPerMillion?: number;
}

/** What the catalog knows of a model. */
export interface ModelInfo extends Prices {
  id: string;
  provider: string;
  displayName: string;
  contextWindow: number;
  maxOutput?: number;
  supportsTools: boolean;
  supportsVision: boolean;
  supportsReasoning: boolean;
  /** The levels that the model takes, lowest first. */
  reasoningEfforts?: ReasoningEffort[];
  /** Prices for the whole request once its input is above a size, smallest size first. */
  priceTiers?: (Prices & { inputTokensAbove: number })[];
  aliases: string[];
}

/** All that the cost of a request depends on. */
export type PriceList = Prices & Pick<ModelInfo, "priceTiers">;

/** What a model costs. `assumed` prices are a cautious stand-in for those of a hosted model that nobody has given. */
export interface Pricing {
  readonly prices: PriceList;
  readonly assumed: boolean;
}

/** Models that are priced far above their provider's flagship, for work of one kind. */
const SPECIALISED = /^(gpt-[\d.]+|o\d)-pro$|cyber|daybreak/;
const DEFAULT_PRICES: PriceList = { inputCostPerMillion: 10, outputCostPerMillion: 50 };

export function pricesOf(model: ModelInfo | undefined): PriceList | undefined {
  return model?.outputCostPerMillion === undefined ? undefined : model;
}

/** A gateway's model is taken to cost what its maker asks, and any other as much as its provider's dearest flagship. */
export function assumedPrices(model: string, provider: string): PriceList {
  const [dearest] = listModels(provider)
    .filter(({ id }) => !SPECIALISED.test(id))
    .sort((one, other) => (other.outputCostPerMillion ?? 0) - (one.outputCostPerMillion ?? 0));
  return pricesOf(getModelInfo(model)) ?? pricesOf(dearest) ?? DEFAULT_PRICES;
}

/** Anthropic bills a cache write that lasts an hour at twice the input price. */
const HOUR_CACHE_FACTOR = 2;

/** What `usage` costs on a model, in US dollars. Undefined if the model or its price is unknown. */
export function costOf(usage: Usage, model: PriceList | undefined): number | undefined {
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

import type { ReasoningEffort } from "../model/request.js";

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

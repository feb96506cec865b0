import { asObject, type JsonObject } from "../../model/json.js";
import { dropSettings, effortOf, type RequestContext } from "../../request/request-context.js";
import type { Traits } from "./model-traits.js";

export interface ThinkingPlan {
  thinking?: JsonObject;
  effort?: string;
  betas?: string[];
}

const BUDGETS = { minimal: 1024, low: 2048, medium: 8192, high: 16_384, xhigh: 24_576, max: 32_768 };

function budgetPlan(context: RequestContext, traits: Traits, maxTokens: number): ThinkingPlan {
  const { reasoningEffort: wanted, toolChoice } = context.request;
  if (wanted === undefined) return {};
  if (wanted === "none") return { thinking: { type: "disabled" } };
  // The budget is spent out of max_tokens, so a quarter is kept for the answer.
  const budget = Math.min(BUDGETS[wanted], Math.floor(maxTokens * 0.75));
  const isForced = toolChoice?.mode === "required" || toolChoice?.mode === "named";
  if (isForced || budget < BUDGETS.minimal) {
    const reason = isForced ? "cannot think when a tool is forced" : "needs a larger maxTokens to think";
    dropSettings(context, ["reasoningEffort"], `${context.model} ${reason}`);
    return {};
  }
  return {
    thinking: { type: "enabled", budget_tokens: budget },
    effort: traits.efforts.length > 0 ? effortOf(context, traits.efforts) : undefined,
    betas: context.tools.length > 0 ? ["interleaved-thinking-2025-05-14"] : [],
  };
}

function adaptivePlan(context: RequestContext, traits: Traits): ThinkingPlan {
  const effort = effortOf(context, traits.efforts);
  if (effort === "none") return { thinking: { type: "disabled" } };
  const thinking = { type: "adaptive", display: traits.hidesThinking ? "summarized" : undefined };
  const chosenType = asObject(context.options.thinking).type ?? "adaptive";
  if (!traits.bindsThinking || chosenType !== "adaptive") return effort ? { thinking, effort } : {};
  // Without this, a conversation whose prompt, tools or early messages have changed could never go on.
  const binding = { block_binding: { prefix_mismatch_behavior: "drop_block" } };
  return { thinking: { ...thinking, ...binding }, effort, betas: ["thinking-binding-controls-2026-08-01"] };
}

/** Says `reasoningEffort` in the way that this model understands. */
export function planThinking(context: RequestContext, traits: Traits, maxTokens: number): ThinkingPlan {
  if (traits.thinking === "adaptive") return adaptivePlan(context, traits);
  return traits.thinking === "budget" ? budgetPlan(context, traits, maxTokens) : { effort: effortOf(context, []) };
}

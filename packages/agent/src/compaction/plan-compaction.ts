import type { Exchange } from "../journal/conversation.js";

const RECENT_SHARE = 0.2;
const MAX_RECENT_TOKENS = 30_000;
/** The newest results are what the model is about to act on, so they get more room than older ones. */
const LAST_REPLY_SHARE = 0.35;

/**
 * How many of the oldest exchanges to summarise. What was said since the last reply always stays, and as many recent
 * replies as fit in their share of `window`. With a window of 0, no reply stays.
 */
export function planCompaction(exchanges: readonly Exchange[], window: number): number {
  const answered = exchanges.findLastIndex(({ kind }) => kind === "reply") + 1;
  let keptTokens = tokensIn(exchanges.slice(answered));
  let count = answered;
  for (const { tokens, kind } of exchanges.slice(0, answered).reverse()) {
    const room = count === answered ? window * LAST_REPLY_SHARE : Math.min(window * RECENT_SHARE, MAX_RECENT_TOKENS);
    keptTokens += tokens;
    if (kind === "summary" || keptTokens >= room) break;
    count--;
  }
  // A summary of nothing but the request, or of an earlier summary, frees nothing.
  return exchanges.slice(0, count).some(({ kind }) => kind === "reply") ? count : 0;
}

/** Like `planCompaction`, when something must go: even a huge message that was never answered, unless it is the last. */
export function planRecovery(exchanges: readonly Exchange[], window: number): number {
  const isHuge = ({ kind, tokens }: Exchange): boolean => kind === "user" && tokens > window * LAST_REPLY_SHARE;
  const throughHuge = exchanges.slice(0, -1).findLastIndex(isHuge) + 1;
  return Math.max(throughHuge, planCompaction(exchanges, window) || planCompaction(exchanges, 0));
}

export function tokensIn(exchanges: readonly Exchange[]): number {
  return exchanges.reduce((sum, { tokens }) => sum + tokens, 0);
}

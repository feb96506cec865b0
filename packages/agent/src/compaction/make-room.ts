import { ContextLengthError } from "@attractor/llm";
import type { Conversation } from "../journal/conversation.js";
import type { LoopContext } from "../loop/loop-context.js";
import { compact } from "./compact.js";
import { planCompaction, planRecovery, tokensIn } from "./plan-compaction.js";

const MAX_FUTILE_COMPACTIONS = 3;
const MAX_OVERFLOWS = 4;
/** A summary costs a request and the cache, so it must stand for at least this much of the window. */
const WORTHWHILE_SHARE = 0.2;

/** Before a request: warns when the window is nearly full, and compacts if that would help. */
export async function compactIfFull(context: LoopContext): Promise<void> {
  const { window, settings, log, emit } = context;
  const { conversation } = log.state;
  const fullness = window.observeRequest(conversation.tokens);
  if (fullness === "roomy") return;
  if (fullness === "filled") {
    const message = `Context usage is at about ${Math.round((conversation.tokens / window.size) * 100)}% of the window.`;
    emit({ type: "warning", code: "context_usage", message });
  }
  if (settings.autoCompact === false || window.futileCompactions >= MAX_FUTILE_COMPACTIONS) return;

  const room = inEstimatedTokens(window.size, conversation);
  const count = planCompaction(conversation.exchanges, room);
  if (count === 0 || tokensIn(conversation.exchanges.slice(0, count)) < room * WORTHWHILE_SHARE) return;
  // It counts as futile until a later request finds room.
  window.futileCompactions++;
  await compact(context, count);
}

/** Summarises every answered exchange, at the user's wish. */
export async function compactNow(context: LoopContext): Promise<boolean> {
  const count = planCompaction(context.log.state.conversation.exchanges, 0);
  return count > 0 && compact(context, count);
}

/** After the provider has refused a request as too long: frees room, or throws an error that names what is too large. */
export async function recoverFromOverflow(
  context: LoopContext,
  error: ContextLengthError,
  overflows: number,
): Promise<void> {
  const { window, settings, log, emit, provider } = context;
  const { conversation } = log.state;
  emit({ type: "warning", code: "context_overflow", message: error.message });
  window.observeOverflow(conversation.tokens);
  if (settings.autoCompact !== false && overflows <= MAX_OVERFLOWS) {
    const count = planRecovery(conversation.exchanges, inEstimatedTokens(window.size, conversation));
    if (count > 0 && (await compact(context, count))) return;
  }
  const message = `The request does not fit the model's window. ${describeLargestPart(conversation)} (${error.message})`;
  throw new ContextLengthError(message, { provider, statusCode: error.statusCode, cause: error });
}

/** Converts the provider's tokens into those in which exchanges are estimated. Dense text takes far more of them. */
function inEstimatedTokens(tokens: number, conversation: Conversation): number {
  const { promptTokens, estimatedTokens } = conversation;
  return (tokens * (estimatedTokens - promptTokens)) / Math.max(1, conversation.tokens - promptTokens);
}

function describeLargestPart({ exchanges, promptTokens }: Conversation): string {
  const last = exchanges.at(-1);
  const messageTokens = last?.kind === "user" ? last.tokens : 0;
  const earlierTokens = tokensIn(exchanges) - messageTokens;
  const most = Math.max(promptTokens, messageTokens, earlierTokens);
  const about = `about ${most.toLocaleString("en-US")} tokens`;
  if (most === messageTokens) return `The last message is ${about}. Put its text in a file, and name the file instead.`;
  if (most === earlierTokens) return `The conversation is ${about}. Compact it, or use a model with a larger window.`;
  return (
    `The system prompt, with the project instructions and the tools, is ${about}. ` +
    "Shorten AGENTS.md, offer fewer tools, or use a model with a larger window."
  );
}

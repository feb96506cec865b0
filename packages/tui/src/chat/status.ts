import type { PermissionMode, Spend } from "@attractor/agent";
import { getModelInfo } from "@attractor/llm";
import type { Canvas } from "../render/canvas.js";
import { formatCost } from "../text/figures.js";
import { harmlessLine } from "../text/harmless.js";
import type { Style } from "../text/paint.js";
import type { Conversation } from "./conversation.js";

const MODE_STYLES: Readonly<Record<PermissionMode, Style>> = {
  "read-only": "blue",
  ask: "green",
  auto: "yellow",
  full: "red",
};
const NEARLY_FULL = 80;

/** The painted parts of the status line: model, permission mode, context use and cost. */
export function statusParts({ session, mode }: Conversation, { paint }: Canvas): string[] {
  const { reasoningEffort, useTools = true } = session.settings;
  // The session knows its window only once a request has been made with the present settings.
  const { tokens, window = session.settings.contextWindow ?? getModelInfo(session.model)?.contextWindow } =
    session.contextUsage;
  const percent = window ? Math.round((100 * tokens) / window) : 0;
  const context = window || tokens === 0 ? `${percent}% context` : `${thousands(tokens)} in context`;
  return [
    paint("dim", harmlessLine([session.model, reasoningEffort].filter(Boolean).join(" "))),
    useTools ? paint(MODE_STYLES[mode], mode) : paint("cyan", "chat"),
    paint(percent >= NEARLY_FULL ? "yellow" : "dim", context),
    paint("dim", briefSpend(session.spend)),
  ];
}

function briefSpend({ costUsd, tokens, unpricedTokens }: Spend): string {
  if (unpricedTokens === 0) return formatCost(costUsd);
  return unpricedTokens === tokens ? `${thousands(tokens)} tokens` : `over ${formatCost(costUsd)}`;
}

function thousands(count: number): string {
  return count < 1000 ? String(count) : `${(count / 1000).toFixed(1)}k`;
}

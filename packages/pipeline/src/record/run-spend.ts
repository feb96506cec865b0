import type { Spend } from "@attractor/agent";
import { addSpend, noSpend, sessionFormat } from "@attractor/agent/internal";
import type { Store } from "@attractor/store";
import { runFormat } from "./records.js";

/** All that a run has spent, with its subagents and child runs. Each reply is counted in the commit that stores it. */
export function runSpend(store: Store, runId: string): Spend {
  const runs = [store.info(runFormat, runId), ...store.descendants(runFormat, runId)];
  return [
    ...runs.map((run) => run?.summary.charged ?? noSpend),
    ...store.descendants(sessionFormat, runId).map(({ summary }) => summary.spend),
  ].reduce(addSpend, noSpend);
}

/** What a run's sessions have spent on each model. */
export function runSpendByModel(store: Store, runId: string): Record<string, Spend> {
  const totals = new Map<string, Spend>();
  for (const { summary } of store.descendants(sessionFormat, runId)) {
    for (const [model, spend] of Object.entries(summary.spendByModel)) {
      totals.set(model, addSpend(totals.get(model) ?? noSpend, spend));
    }
  }
  return Object.fromEntries(totals);
}

export function providersThatAnswered(store: Store, runId: string): Set<string> {
  const sessions = store.descendants(sessionFormat, runId).map(({ summary }) => summary);
  return new Set(sessions.filter(({ spend }) => spend.tokens > 0).map(({ provider }) => provider));
}

import type { RunFold } from "./run-fold.js";

/** What each node has cost in all its attempts, those under way included. The dearest is first. */
export function costByStage({ nodes }: RunFold): { name: string; costUsd: number }[] {
  return [...nodes]
    .map(([name, { attempts }]) => ({ name, costUsd: attempts.reduce((sum, { costUsd }) => sum + costUsd, 0) }))
    .filter(({ costUsd }) => costUsd > 0)
    .sort((a, b) => b.costUsd - a.costUsd);
}

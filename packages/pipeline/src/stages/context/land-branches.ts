import { join } from "node:path";
import type { PathChange } from "@attractor/agent";
import { listPaths } from "../../record/list-paths.js";
import type { LandOptions, Workspace } from "../../workspace/workspace.js";
import type { StageContext } from "./stage-context.js";

/** Merges branches of `workspace` into it, once however often the stage is resumed. It resolves to why not, if it cannot. */
export async function landBranches(
  stage: StageContext,
  workspace: Workspace,
  { all, kept, report = () => undefined }: Pick<LandOptions, "all" | "kept"> & Partial<Pick<LandOptions, "report">>,
  memoKey = "merge",
): Promise<string | undefined> {
  const { node, order, folder } = stage;
  const ends = [node.id, node.parallel.join, ...order.joins];
  // A branch that went straight to the join has no copy.
  const working = kept.filter((branch) => !ends.includes(branch.id) || workspace.hasCopy(branch));
  const merge = await stage.remember(memoKey, () => workspace.merge(working));
  return stage.changes.record(() =>
    workspace.land(merge, { all, kept, report, setAside: join(folder, "ignored"), warn: (text) => stage.warn(text) }),
  );
}

/** What a merge did, for a stage's notes. */
export function describeMerge(changes: readonly PathChange[]): string[] {
  const kinds = [...new Set(changes.map(({ kind }) => kind))].sort();
  return kinds.map(
    (kind) =>
      `the merge ${kind} ${listPaths(changes.filter((change) => change.kind === kind).map(({ path }) => path))}`,
  );
}

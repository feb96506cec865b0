import { join } from "node:path";
import type { ActiveStage } from "../handlers/active-stage.js";
import { listPaths } from "./list-paths.js";

const BASELINE = "protect.baseline";
const VIOLATIONS = "protect.violations";
/** Merely running the tests writes these. */
const TEST_RUNNERS_CACHES = ["**/__pycache__/**", "**/.pytest_cache/**"];

/**
 * Notes the files as they are before a stage. The returned function puts back any protected one that was changed, added
 * or deleted, and resolves to the reason for which the stage fails, if it does.
 */
export async function guardProtectedFiles(stage: ActiveStage): Promise<() => Promise<string | undefined>> {
  const { run, node, workspace } = stage;
  const { default: picomatch } = await import("picomatch");
  const globs = node.protect.map((glob) => glob.replace(/^\.?\//, "").replace(/\/$/, ""));
  const isProtected = picomatch(
    globs.flatMap((glob) => [glob, `${glob}/**`]),
    { dot: true, ignore: TEST_RUNNERS_CACHES },
  );
  const snapshots = await run.workspaceHistory.at(workspace);

  const unseen = await snapshots.ignoredPaths();
  const unguarded = unseen.filter((path) => globs.some((glob) => glob === path || glob.startsWith(`${path}/`)));
  if (unguarded.length > 0) stage.warn(`protect cannot guard what git ignores: ${listPaths(unguarded)}.`);

  const baseline = stage.recall<string>(BASELINE) ?? (await run.workspaceHistory.take(workspace));
  stage.note(BASELINE, baseline);

  const setAside = join(stage.folder, "reverted");
  return async () => {
    const now = await run.workspaceHistory.take(workspace);
    const changed = (await snapshots.changedPaths(baseline, now)).filter((path) => isProtected(path));
    const violations = [...new Set([...(stage.recall<string[]>(VIOLATIONS) ?? []), ...changed])];
    if (changed.length > 0) {
      stage.note(VIOLATIONS, violations);
      // The change may be a person's, made while the stage ran, so it is set aside and never just destroyed.
      await snapshots.at(setAside).restore(now, { paths: changed });
      await snapshots.restore(baseline, { paths: changed });
    }
    // If the stage is only pausing, what the user edits meanwhile is not the stage's doing.
    stage.note(BASELINE, undefined);
    if (violations.length === 0) return undefined;
    return `it changed protected files, which have been restored: ${listPaths(violations)}. What stood in their place is in ${setAside}`;
  };
}

import { basename, join } from "node:path";
import type { Snapshots } from "@attractor/agent";
import { nodeOf } from "../engine/routes.js";
import type { ActiveStage } from "../stages/active-stage.js";
import { listPaths } from "../stages/text/list-paths.js";

const BASELINE = "protect.baseline";
const VIOLATIONS = "protect.violations";
/** Merely running the tests writes these. */
const TEST_RUNNERS_CACHES = ["**/__pycache__/**", "**/.pytest_cache/**"];

type Matcher = (path: string) => boolean;

/** The lists of globs that bind a stage: its own with the graph's, and those of the parallel nodes that it is inside. */
export function protectedGlobs({ run, pipeline, node, order }: ActiveStage): (readonly string[])[] {
  const forks = run.ledger.state.cursors.get(order.cursor)?.forks ?? [];
  return [node.protect, ...forks.map((id) => nodeOf(pipeline, id).protect)].filter((globs) => globs.length > 0);
}

/**
 * Notes the files as they are before a stage. The returned function puts back any protected one that was changed, added
 * or deleted, and resolves to the reason for which the stage fails, if it does.
 */
export async function guardProtectedFiles(
  stage: ActiveStage,
  lists: readonly (readonly string[])[],
): Promise<() => Promise<string | undefined>> {
  const { run, workspace } = stage;
  const isProtected = await matcherOf(lists);
  const snapshots = await run.workspaceHistory.at(workspace);
  await warnOfIdleGlobs(
    stage,
    [...new Set(lists.flat())].filter((glob) => !glob.startsWith("!")),
  );
  const ignoredBefore = new Set(await snapshots.ignoredPaths());
  const baseline = stage.recall<string>(BASELINE) ?? (await run.workspaceHistory.take(workspace));
  stage.note(BASELINE, baseline);
  const setAside = join(stage.folder, "reverted");

  async function revert(chosen: Matcher): Promise<void> {
    const now = await run.workspaceHistory.take(workspace);
    const paths = (await snapshots.changedPaths(baseline, now)).filter((path) => chosen(path));
    if (paths.length === 0) return;
    stage.note(VIOLATIONS, [...new Set([...(stage.recall<string[]>(VIOLATIONS) ?? []), ...paths])]);
    // The change may be a person's, made while the stage ran, so it is set aside and never just destroyed.
    await snapshots.at(setAside).restore(now, { paths });
    await snapshots.restore(baseline, { paths });
  }

  return async () => {
    if (await hidesProtectedFiles(snapshots, ignoredBefore, isProtected))
      await revert((path) => basename(path) === ".gitignore");
    await revert(isProtected);
    // If the stage is only pausing, what the user edits meanwhile is not the stage's doing.
    stage.note(BASELINE, undefined);
    const violations = stage.recall<string[]>(VIOLATIONS);
    if (!violations) return undefined;
    return `it changed protected files, which have been restored: ${listPaths(violations)}. What stood in their place is in ${setAside}`;
  };
}

/** In each list the last glob that matches decides, and one that starts with `!` leaves the file free. */
async function matcherOf(lists: readonly (readonly string[])[]): Promise<Matcher> {
  const { default: picomatch } = await import("picomatch");
  const ruleLists = lists.map((globs) =>
    globs.map((glob) => ({
      protects: !glob.startsWith("!"),
      matches: picomatch(patternsOf(glob.replace(/^!/, "")), { dot: true, ignore: TEST_RUNNERS_CACHES }),
    })),
  );
  return (path) => ruleLists.some((rules) => rules.findLast(({ matches }) => matches(path))?.protects);
}

/** As in `.gitignore`: a folder covers what is in it, and a name without a slash counts at any depth. */
function patternsOf(glob: string): string[] {
  const trimmed = glob.replace(/\/$/, "");
  const pattern = trimmed.includes("/") ? trimmed.replace(/^\.?\//, "") : `**/${trimmed}`;
  return [pattern, `${pattern}/**`];
}

async function hidesProtectedFiles(
  snapshots: Snapshots,
  ignoredBefore: ReadonlySet<string>,
  isProtected: Matcher,
): Promise<boolean> {
  return (await snapshots.ignoredPaths()).some((path) => !ignoredBefore.has(path) && isProtected(path));
}

/** A misspelt glob guards nothing, and nobody would know. */
async function warnOfIdleGlobs(stage: ActiveStage, globs: readonly string[]): Promise<void> {
  const { checkedGlobs, environments } = stage.run;
  for (const glob of globs.filter((unchecked) => !checkedGlobs.has(unchecked))) {
    checkedGlobs.add(glob);
    const matches = await Promise.all(
      patternsOf(glob).map((pattern) => environments.forAuthor.glob(pattern, stage.workspace)),
    );
    if (matches.flat().length === 0)
      stage.warn(`protect="${glob}" matches no file yet. Files that git ignores cannot be guarded.`);
  }
}

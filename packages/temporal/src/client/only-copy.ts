import { filesSetAside, historyOf, refuseIfHolds } from "@attractor/pipeline/internal/driver";
import { ignoredWork } from "../git/ignored-work.js";
import { ignoredRef, refsOf } from "../git/refs.js";
import type { RunTracker } from "./run-tracker.js";

/** Throws while a run's refs hold work that is not on its branch, and that would be lost with them. */
export async function refuseIfOnlyCopy(tracker: RunTracker): Promise<void> {
  await tracker.sync();
  const { id, remote } = tracker.run;
  const entries = [...tracker.mirror.journalOf().read()];
  const { settings } = historyOf(entries);
  const released = entries.flatMap(({ record }) => (record.type === "step" && record.work?.released) || []);
  const unlanded = await unlandedRefs(tracker, new Set(released), settings.remote?.folder);
  refuseIfHolds(id, unlanded, "work that was never landed", `Fetch what you want to keep from ${remote}`);

  await tracker.writeRunFolder();
  const setAside = await filesSetAside(settings.runDir, settings.cwd);
  refuseIfHolds(id, setAside, "files that it set aside", `Copy what you want to keep into ${settings.cwd}`);
}

/** The refs of the branches that were neither merged nor dropped, and that of the run's own ignored files. */
async function unlandedRefs(
  { run, heads: { commits }, remote }: RunTracker,
  released: ReadonlySet<string>,
  folder: string | undefined,
): Promise<string[]> {
  const own = ignoredRef(run.id);
  const unlanded: string[] = [];
  for (const [ref, tip] of commits) {
    const [kind, cursor = ""] = ref.startsWith(refsOf(run.id)) ? ref.slice(refsOf(run.id).length).split("/") : [];
    if (released.has(cursor)) continue;
    const outer = ref === own ? undefined : commits.get(own);
    const hasWork =
      kind === "ignored"
        ? (await ignoredWork(remote.repository, { tip, outer }, folder)).length > 0
        : kind === "workspaces";
    if (hasWork) unlanded.push(ref);
  }
  return unlanded;
}

// The stages of `workspace=queue`. The engine orders them for one branch at a time.
import { join } from "node:path";
import type { Interval } from "@attractor/agent";
import { clip } from "@attractor/agent/internal";
import { failure, isFailure, type Outcome, reasonOf } from "../engine/outcome.js";
import type { BranchResult, Landing } from "../engine/protocol.js";
import { mergedCopyOf, triesOf } from "../engine/queue.js";
import { listPaths } from "../record/list-paths.js";
import { NOTHING_TO_LAND } from "../record/run-fold.js";
import { fileName } from "../workspace/run-folder/files.js";
import type { Branch } from "../workspace/workspace.js";
import type { StageResult } from "./context/handler.js";
import { describeMerge } from "./context/land-branches.js";
import type { StageContext } from "./context/stage-context.js";
import { runCommand } from "./tool.js";

/** The memos of a merge that is about to be written, and of one that has been. Each has the snapshots around it. */
const BEGUN = "landing.begun";
const WRITTEN = "landing.written";
/** A merge is worked out again if a person saves one of its files just as it is to be written. */
const MAX_PASSES = 3;
const SHOWN_DIFF_LENGTH = 40_000;

export const COMMAND_FAILED = "land_command failed on the merged files";

/** What came of bringing a branch's work into a stage's files. */
type Merging = { readonly written: Interval } | { readonly refusal: Outcome };

/** Lands a branch, or first checks it. If that fails, it keeps the branch's diff, for people and for a second try. */
export async function runLanding(stage: StageContext, { step, copy, id }: Landing): Promise<StageResult> {
  const branch = { cursor: copy, id };
  const outcome = await (step === "check" ? check(stage, branch) : land(stage, branch));
  const change = isFailure(outcome.status) ? await stage.workingCopy.changeOfCopy(branch) : undefined;
  if (change) {
    const diff = await diffOf(stage, change);
    stage.files.keep("changes.diff", diff);
    stage.work = { ...stage.work, diff: clip(stage.masker.mask(diff), SHOWN_DIFF_LENGTH) };
  }
  return outcome;
}

/** Keeps the work of the branches that did not land, and removes the copies. */
export async function closeQueue(stage: StageContext, branches: readonly BranchResult[]): Promise<void> {
  const { workingCopy } = stage;
  const kept: string[] = [];
  for (const { cursor, id, status } of branches) {
    if (status !== "cancelled" && !isFailure(status)) continue;
    let diff = "";
    for (const copy of triesOf(cursor)) {
      await workingCopy.releaseCopy({ cursor: mergedCopyOf(copy), id });
      const change = await workingCopy.keepWorkOf({ cursor: copy, id });
      diff = (change && (await diffOf(stage, change))) || diff;
    }
    // A branch that `first_success` cancelled lost to a better one.
    if (status === "cancelled") for (const copy of triesOf(cursor)) await workingCopy.releaseCopy({ cursor: copy, id });
    if (diff === "") continue;
    stage.files.keep(`${fileName(id)}.diff`, diff);
    kept.push(id);
  }
  await workingCopy.removeUnusedCopies();
  if (kept.length > 0) stage.warn(`Nothing of ${listPaths(kept)} has landed. The diffs are in ${stage.folder}`);
}

/** Runs `land_command` in a new copy, which has what has landed and what this branch would land, and nothing else of it. */
async function check(stage: StageContext, branch: Branch): Promise<Outcome> {
  const { workingCopy, node } = stage;
  const merging = await mergeOnce(stage, async () =>
    bringIn(stage, branch, workingCopy.madeAs ?? (await workingCopy.snapshot())),
  );
  if ("refusal" in merging) return merging.refusal;
  const { outcome } = await runCommand(stage, node.parallel.landCommand ?? "", "gate");
  if (!isFailure(outcome.status)) return { status: "success" };
  return { status: "retry", failureReason: `${COMMAND_FAILED}: ${reasonOf(outcome)}` };
}

async function land(stage: StageContext, branch: Branch): Promise<Outcome> {
  const { workingCopy, changes, order } = stage;
  const cutShort = stage.recall<Interval>(BEGUN);
  const merging = await mergeOnce(stage, () =>
    changes.recordExactly(async (before) => {
      const result = await bringIn(stage, branch, before);
      return { result, after: result && "written" in result ? result.written.after : before };
    }),
  );
  if ("refusal" in merging) return merging.refusal;
  const snapshots = await workingCopy.snapshots();
  const { written } = merging;
  // A process that outlived the branch's last stage wrote where no guard was looking.
  const violation = await stage.guard?.enforce();
  if (violation !== undefined) {
    await changes.record(() => snapshots.revert([written]));
    return failure(violation);
  }
  const setAside = { setAside: join(stage.folder, "ignored"), warn: (text: string) => stage.warn(text) };
  for (const cursor of triesOf(order.cursor).flatMap((copy) => [copy, mergedCopyOf(copy)]))
    await workingCopy.releaseCopy({ ...branch, cursor }, cursor === branch.cursor ? setAside : undefined);
  // After a crash, `written` is only the rest.
  const { before, after } = cutShort ?? written;
  const notes = describeMerge(await snapshots.changes(before, after)).join("; ");
  return { status: "success", notes: notes || NOTHING_TO_LAND };
}

async function mergeOnce(stage: StageContext, pass: () => Promise<Merging | undefined>): Promise<Merging> {
  const written = stage.recall<Interval>(WRITTEN);
  let merging: Merging | undefined = written && { written };
  for (let passes = 0; !merging && passes < MAX_PASSES; passes++) merging = await pass();
  return merging ?? { refusal: { status: "retry", failureReason: "its files kept changing in the workspace" } };
}

/** `before` is the files' latest snapshot. If they have changed since, it writes nothing and resolves to nothing. */
async function bringIn(stage: StageContext, branch: Branch, before: string): Promise<Merging | undefined> {
  const { workingCopy } = stage;
  // After a crash, some files may be there already. They are as that merge has them, and so are not merged again.
  const begun = stage.recall<Interval>(BEGUN);
  const change = begun ?? (await workingCopy.changeOfCopy(branch));
  if (!change) return { refusal: failure(`the workspace of the branch ${branch.id} is gone`) };
  const merged = await (await workingCopy.snapshots()).merge(change.before, before, change.after);
  if ("conflicts" in merged) {
    const paths = listPaths(merged.conflicts);
    if (begun) return { refusal: failure(`it was cut short and may be there in part, and ${paths} changed meanwhile`) };
    return { refusal: { status: "retry", failureReason: `its changes conflict with newer ones in ${paths}` } };
  }
  const written = { before, after: merged.id };
  stage.note(BEGUN, written);
  if ((await workingCopy.advance(written)).length > 0) {
    stage.note(BEGUN, begun);
    return undefined;
  }
  stage.note(WRITTEN, written);
  return { written };
}

async function diffOf({ workingCopy }: StageContext, { before, after }: Interval): Promise<string> {
  return (await workingCopy.snapshots()).diff(before, after);
}

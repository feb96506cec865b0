import { clip, fenced, headOf } from "@attractor/agent/internal";
import type { StageContext } from "../context/stage-context.js";
import type { Work } from "./verdict.js";

const LEAST_FOR_A_FILE = 600;

/** What a judge sees of the work, in about `room` characters. Nothing that the worker said about it is there. */
export async function showWork(stage: StageContext, work: Work, room: number): Promise<string> {
  const { verification, outputKey, llm } = stage.node;
  const snapshots = await stage.workingCopy.snapshots();
  const intervals = await (stage.node.type === "verify" ? stage.changes.ofRun() : stage.changes.ofStage());
  const { diff } = await snapshots.summarize(intervals ?? []);
  const replyIsWork = verification?.schema !== undefined || outputKey !== undefined || !llm.tools;
  const share = replyIsWork && diff !== "" ? room / 2 : room;
  const unchanged = intervals
    ? `The ${changer(stage)} changed no file.`
    : "No diff was kept, so read the workspace itself.";
  const sections = [
    diff === "" ? unchanged : showDiff(stage, diff, work.round, share),
    "Changes to ignored files, dependencies and secrets are only named, in the lines of a diff that start with #.",
    stage.isAlone ? "" : "Other stages work in this folder at the same time, so some changes may be theirs.",
    replyIsWork ? `The stage's reply is part of its work:\n${fenced(clip(work.output, share))}` : "",
  ];
  return sections.filter(Boolean).join("\n\n");
}

/** A `verify` node does no work of its own, and is shown that of the whole run. */
function changer({ node }: StageContext): string {
  return node.type === "verify" ? "run" : "stage";
}

function showDiff(stage: StageContext, diff: string, round: number, room: number): string {
  const path = stage.files.keep(`round-${round}.diff`, diff);
  if (diff.length <= room) return `All that the ${changer(stage)} changed:\n${fenced(diff.trimEnd())}`;
  return `The ${changer(stage)} changed too much to show whole. The whole diff is in ${path}. Its start for each file:\n${fenced(abridged(diff, room))}`;
}

/** Small changes are given whole, and the large ones share what is left, so that a lock file hides no other. */
function abridged(diff: string, room: number): string {
  const patches = diff.split(/^(?=diff --git )/m);
  const chosen = patches.slice(0, Math.floor(room / LEAST_FOR_A_FILE));
  const shown = new Map<string, string>();
  let left = room;
  for (const patch of chosen.toSorted((a, b) => a.length - b.length)) {
    const head = headOf(patch, Math.floor(left / (chosen.length - shown.size)));
    const cut = patch.length - head.length;
    shown.set(patch, cut === 0 ? patch : `${head}\n[${cut} more characters of this file's diff are left out]\n`);
    left -= head.length;
  }
  const unseen = patches.length - chosen.length;
  return chosen.map((patch) => shown.get(patch)).join("") + (unseen > 0 ? `[${unseen} more files are left out]` : "");
}

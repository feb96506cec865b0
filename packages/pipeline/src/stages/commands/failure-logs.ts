import { existsSync, mkdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { ExecResult } from "@attractor/agent";
import { failureExcerpt, fenced } from "@attractor/agent/internal";
import { withoutNotes } from "@attractor/agent/internal/shell";
import { asText } from "../../engine/context.js";
import type { BranchResult } from "../../engine/protocol.js";
import type { FailureLog } from "../../record/records.js";
import type { PastAttempt } from "../../record/trails.js";
import { resultsFile } from "../context/item-results.js";
import type { StageView } from "../context/stage-view.js";

const STREAMS = ["stdout", "stderr"] as const;
const TITLES = { stdout: "output", stderr: "error output" };

/** How the capture of a command's output marks the middle that it left out. */
export const CUT_MARK = /\n\[\.\.\. output truncated: \d+ bytes omitted \.\.\.\]\n/;
const EXCERPT_LENGTH = 4000;
/** A result has only the two ends of output longer than this, and the cause may lie between them. */
const KEPT_WHOLE_BYTES = 500_000;
const MAX_SEARCHED_BYTES = 32_000_000;

/** Where in a folder a command's whole output goes. */
export function logFilesIn(folder: string): Record<FailureLog["stream"], string> {
  return { stdout: join(folder, "stdout.log"), stderr: join(folder, "stderr.log") };
}

/** The folder for the logs of a stage's checks. In the attempt's own, a model could have left a link to write through. */
export function checksFolder(attemptFolder: string): string {
  return `${attemptFolder}-checks`;
}

/** What explains the failure of a command whose logs are in `folder`. */
export function failureLogs(result: Pick<ExecResult, "stdout" | "stderr">, folder: string): FailureLog[] {
  const paths = logFilesIn(folder);
  return STREAMS.filter((stream) => result[stream].trim() !== "").map((stream) => {
    const path = existsSync(paths[stream]) ? paths[stream] : undefined;
    const size = path ? statSync(path).size : 0;
    const isCut = path !== undefined && size > KEPT_WHOLE_BYTES && size <= MAX_SEARCHED_BYTES;
    const text = isCut ? withoutNotes(readFileSync(path, "utf8")) : result[stream];
    return { stream, path, excerpt: failureExcerpt(text, EXCERPT_LENGTH) };
  });
}

/** What a failed attempt printed or said. Where no log was kept, as in a scenario, that is taken from its result. */
export function logsOf(attempt: PastAttempt | undefined): readonly FailureLog[] {
  if (attempt?.logs) return attempt.logs;
  const texts = { stdout: attempt?.output ?? "", stderr: asText(attempt?.outcome.contextUpdates?.["tool.stderr"]) };
  return STREAMS.filter((stream) => texts[stream] !== "").map((stream) => ({
    stream,
    excerpt: failureExcerpt(texts[stream], EXCERPT_LENGTH),
  }));
}

/** The attempt at which a branch that has just been joined failed, if that was a command's. */
export function failedCommandOf({ pipeline, trails }: StageView, branch: BranchResult): PastAttempt | undefined {
  if (branch.status !== "fail" || "item" in branch) return undefined;
  return [...pipeline.nodes.keys()]
    .filter((id) => branch.reason?.includes(id))
    .map((id) => trails.latest(id))
    .findLast((attempt) => attempt?.cursor === branch.cursor && attempt.logs);
}

/** The logs that a stage may be told of, which its sandbox must let it read: no others of the run's. */
export function logsToRead(stage: StageView): string[] {
  const { node, order, trails, folder, previous } = stage;
  const branches = (order.arrival.branches ?? []).map((branch) => failedCommandOf(stage, branch));
  const attempts = [previous, trails.latest(node.id, order.cursor), trails.of(order.cursor).refusal, ...branches];
  const logs = attempts.flatMap((attempt) => attempt?.logs ?? []).map(({ path }) => path);
  const paths = [...logs, resultsFile(stage)].flatMap((path) => (path && existsSync(path) ? path : []));
  if (!node.verification?.command) return paths;
  // A container is given only what is there when it starts.
  mkdirSync(checksFolder(folder), { recursive: true, mode: 0o700 });
  return [...paths, checksFolder(folder)];
}

/** For a model. Without `withExcerpt`, as when it has the text already, it only says where the log is. */
export function describeLog({ stream, path, excerpt }: FailureLog, withExcerpt = true): string {
  if (!withExcerpt) return path ? `All of its ${TITLES[stream]} is in ${path}` : "";
  return `From its ${TITLES[stream]}${path ? `, all of which is in ${path}` : ""}\n${fenced(excerpt)}`;
}

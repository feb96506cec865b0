import { readFileSync, statSync } from "node:fs";
import type { ExecResult } from "@attractor/agent";
import { clip, tailOf } from "@attractor/agent/internal";
import { failure, isFailure, type Outcome } from "../engine/outcome.js";
import { isListKey } from "../language/graph/for-each.js";
import type { PipelineNode } from "../language/graph/pipeline.js";
import type { CommandRole } from "./commands/context-variables.js";
import { CUT_MARK, failureLogs, logFilesIn } from "./commands/failure-logs.js";
import { type CommandResult, liveOutput, prepareCommand, readResult } from "./commands/prepare-command.js";
import type { Finished, StageResult } from "./context/handler.js";
import type { StageContext } from "./context/stage-context.js";
import { matchOption } from "./interview/match-answer.js";
import { reportedOutcome } from "./model/status-report.js";

const DEFAULT_TIMEOUT_MS = 60 * 60 * 1000;
const CONTEXT_OUTPUT_LENGTH = 32_000;
const MAX_LIST_BYTES = 32_000_000;

const RERUN = { key: "R", label: "Rerun" };
const SKIP = { key: "S", label: "Skip" };
const FAIL = { key: "F", label: "Fail" };

/** Runs the author's own command. */
export async function runTool(stage: StageContext): Promise<StageResult> {
  if (!stage.node.idempotent) {
    const starts = stage.recall<number>("starts") ?? 0;
    const isSecondTry = stage.trails.of(stage.order.cursor).refusal !== undefined;
    const instead = starts > 0 || isSecondTry ? await askWhetherToRerun(stage, starts) : undefined;
    if (instead) return instead;
    stage.note("starts", starts + 1);
    await stage.save();
  }
  const { outcome, result } = await runCommand(stage, stage.node.command, stage.node.goalGate ? "gate" : "tool");
  return withCommandOutput(stage.node, withWholeList(stage, outcome, result), result);
}

/** Runs a command as a stage's whole work, with its logs in the stage's folder. */
export async function runCommand(
  stage: StageContext,
  command: string,
  role: CommandRole,
): Promise<{ outcome: Outcome; result: CommandResult }> {
  stage.files.clearReports();
  stage.shells.restoreScripts();
  const timeoutMs = stage.node.timeoutMs ?? DEFAULT_TIMEOUT_MS;
  const { script, env } = prepareCommand(stage, command, role);
  const result = readResult(
    await stage.changes.record(() =>
      stage.shells.run(script, {
        timeoutMs,
        env: { ...plainPathsFor(stage), ...env },
        signal: stage.signal,
        logFiles: logFilesIn(stage.folder),
        onOutput: liveOutput(stage),
      }),
    ),
    role,
  );
  const outcome = outcomeOf(stage, result, timeoutMs);
  if (isFailure(outcome.status)) stage.work = { ...stage.work, logs: failureLogs(result, stage.folder) };
  return { outcome, result };
}

function listKeysOf({ node, pipeline }: StageContext): string[] {
  return [node.outputKey, "tool.output"].flatMap((key) => (key !== undefined && isListKey(pipeline, key) ? key : []));
}

/** Git prints `café.js` in quotes and octal, which a `grep '\.js$'` or an `xargs` after it would drop from a list. */
function plainPathsFor(stage: StageContext): Record<string, string> {
  if (listKeysOf(stage).length === 0) return {};
  const given = stage.shells.inherited.GIT_CONFIG_PARAMETERS ?? "";
  return { GIT_CONFIG_PARAMETERS: `${given} 'core.quotePath=false'`.trim() };
}

/** A `for_each` must have every item, and a result has only the two ends of a long output. */
function withWholeList(stage: StageContext, outcome: Outcome, { stdout }: ExecResult): Outcome {
  const keys = listKeysOf(stage);
  if (keys.length === 0) return outcome;
  const log = logFilesIn(stage.folder).stdout;
  const isCut = CUT_MARK.test(stdout);
  if (isCut && statSync(log).size > MAX_LIST_BYTES)
    throw new Error(`the command printed more than ${MAX_LIST_BYTES} bytes, which is the limit for a list`);
  const whole = isCut ? readFileSync(log, "utf8") : stdout;
  if (isCut && !whole.endsWith(stdout.split(CUT_MARK).at(-1) ?? ""))
    throw new Error(`the command's list is not whole in ${log}. Is the disk full?`);
  const list = whole.replace(/\r?\n$/, "");
  return {
    ...outcome,
    contextUpdates: { ...Object.fromEntries(keys.map((key) => [key, list])), ...outcome.contextUpdates },
  };
}

/** Adds what a command leaves for later stages. */
export function withCommandOutput(
  { id }: PipelineNode,
  outcome: Outcome,
  { stdout, stderr, exitCode }: Pick<ExecResult, "stdout" | "stderr" | "exitCode">,
): Finished {
  const contextUpdates = {
    last_stage: id,
    "tool.output": tailOf(stdout.trim(), CONTEXT_OUTPUT_LENGTH),
    "tool.stderr": tailOf(stderr.trim(), CONTEXT_OUTPUT_LENGTH),
    "tool.exit_code": exitCode,
    ...outcome.contextUpdates,
  };
  return { ...outcome, contextUpdates, output: stdout.trim() };
}

function outcomeOf(
  stage: StageContext,
  { timedOut, exitCode, stderr, stop }: CommandResult,
  timeoutMs: number,
): Outcome {
  if (timedOut) return failure(`the command timed out after ${timeoutMs / 1000} s${stop && `. ${stop}`}`);
  if (exitCode === 0) return reportedOutcome(stage) ?? { status: "success" };
  const complaint = stderr.trim();
  // A single line is usually the whole story. The last of many is usually not.
  const detail = complaint !== "" && !complaint.includes("\n") ? `: ${clip(complaint, 300)}` : "";
  return failure(`the command exited with status ${exitCode}${detail}${stop && `. ${stop}`}`);
}

async function askWhetherToRerun(stage: StageContext, starts: number): Promise<StageResult | undefined> {
  const options = [RERUN, SKIP, FAIL];
  const what = starts > 0 ? "was interrupted" : "may have run in a first try that could not land";
  const reply = await stage.ask(`rerun-${starts}`, {
    type: "multiple_choice",
    text: `The command of ${stage.node.id} ${what}, its effects are unknown, and it is not idempotent. Rerun it, skip it as done, or fail it?`,
    options,
  });
  if (reply.type === "paused") return { status: "paused", pause: reply.pause };
  const chosen = reply.type === "answered" ? matchOption(options, reply.value) : FAIL;
  if (chosen === RERUN) return undefined;
  if (chosen === SKIP) return { status: "success", notes: `it ${what}, and a person said that it had succeeded` };
  return {
    ...failure(`it ${what}, and a person said that it had failed`),
    choice: { to: "", label: FAIL.label },
  };
}

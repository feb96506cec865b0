import { clip, fenced, tailOf } from "@attractor/agent/internal";
import { spelledOut } from "@attractor/agent/internal/shell";
import { asText, isItemKey } from "../../engine/context.js";
import { boundItems } from "../../engine/items.js";
import { isFailure, type Outcome, reasonOf } from "../../engine/outcome.js";
import type { Fidelity } from "../../language/graph/attribute-types.js";
import { findVariableReferences } from "../../language/graph/expand-variables.js";
import { isListKey } from "../../language/graph/for-each.js";
import { bareName } from "../../language/graph/variables.js";
import type { FailureLog } from "../../record/records.js";
import { protectionSection } from "../../workspace/protect-entries.js";
import { describeLog, failedCommandOf, logsOf } from "../commands/failure-logs.js";
import { branchReports, describeBranches, RESULTS_KEY } from "../context/branch-reports.js";
import { RESULTS_FILE_KEY, resultsFile } from "../context/item-results.js";
import type { StageView } from "../context/stage-view.js";
import { personSection } from "../interview/gate-comments.js";
import { type Covered, preamble } from "./preamble.js";

/** Room for a failed check's evidence, with both of its streams. */
const REASON_LENGTH = 12_000;
/** A shorter text may stand in a task by chance. */
const DISTINCT_LENGTH = 24;
/** A long output is known by its end, which is all of it that the context keeps. */
const RECOGNISED_LENGTH = 4000;

/** The first message of an LLM stage: what it must know, then its task, then how to report. Nothing is said twice. */
export function stagePrompt(stage: StageView, fidelity: Fidelity, reporting: string): string {
  const { node, pipeline, order, trails } = stage;
  const failed = isFailure(order.arrival.outcome.status);
  const joined = order.arrival.branches !== undefined;
  const person = personSection(stage);
  const checks = checksSection(stage);
  const inTask = toldInTask(stage, checks);
  const earlier = order.attempt > 1 ? trails.latest(node.id, order.cursor) : undefined;
  const cause = failed
    ? failureSection(
        `The stage ${order.arrival.origin} failed`,
        order.arrival.outcome,
        joined && pipeline.nodes.get(order.arrival.origin)?.type === "parallel" ? [] : logsOf(stage.previous),
        inTask.text,
      )
    : "";
  const retry = earlier
    ? failureSection(`This is attempt ${order.attempt}. The one before failed`, earlier.outcome, [], inTask.text)
    : "";
  // An item is told nothing of the rest of its list, and of itself only after all that its list's items share.
  const isOfList = (key: string | undefined): boolean => order.item !== undefined && isListKey(pipeline, key);
  const covered: Covered = {
    attempt: (past) =>
      (past.cursor !== order.cursor && isOfList(pipeline.nodes.get(past.node)?.outputKey)) ||
      (failed && past.node === order.arrival.origin) ||
      past.outcome === earlier?.outcome ||
      person.gates.has(past.node) ||
      (joined && pipeline.nodes.get(past.node)?.type === "parallel"),
    key: (key) =>
      isOfList(key) || isItemKey(stage.context, key) || inTask.key(key) || (joined && key === RESULTS_FILE_KEY),
    text: (text) => inTask.text(text) || holds([pipeline.goal, cause, retry, person.text].join("\n"), text),
  };
  const heading = `You are carrying out the stage "${node.id}" of the pipeline run ${stage.runId}.`;
  return [
    pipeline.goal && !inTask.text(pipeline.goal) ? `${heading}\nThe pipeline's goal: ${pipeline.goal}` : heading,
    fidelity === "full" ? "" : preamble(fidelity, trails.of(order.cursor), stage.context, covered),
    joined && !inTask.key(RESULTS_KEY) ? branchesSection(stage) : "",
    secondTrySection(stage),
    cause,
    retry,
    person.text,
    `## Your task\n${stage.task}`,
    itemSection(stage),
    node.llm.tools && !node.llm.readOnly ? protectionSection(stage.protect) : "",
    checks,
    reporting,
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** The items that the task does not name whole. */
function itemSection({ context, node }: StageView): string {
  const named = [...findVariableReferences(node.prompt || node.label)].flatMap(({ candidates: [longest], escaped }) =>
    escaped || !longest ? [] : bareName(longest.name),
  );
  const untold = boundItems(context).filter(([name]) => !named.includes(name));
  const lines = untold.map(([name, value]) => `$${name} is:\n${fenced(clip(asText(value), REASON_LENGTH))}`);
  return lines.length > 0 ? `## Your item\nOthers do the same for the rest of a list.\n${lines.join("\n")}` : "";
}

/** In a branch that could not land, why not and what it had changed. */
function secondTrySection({ trails, order }: StageView): string {
  const { refusal } = trails.of(order.cursor);
  if (!refusal) return "";
  const title = "This work was done once before, and could not be added to the project";
  return [
    failureSection(title, refusal.outcome, refusal.logs ?? [], () => false),
    "Your workspace has the latest files, without that work. Do it again so that it fits them, and keep what others have added.",
    refusal.diff && `The earlier work, against the files as they were then:\n${fenced(refusal.diff)}`,
  ]
    .filter(Boolean)
    .join("\n");
}

/** Of a branch whose command failed, the part of its logs that explains that stands in for its output. */
function branchesSection(stage: StageView): string {
  const join = stage.trails.of(stage.order.cursor).recent.findLast(({ branches }) => branches);
  if (join && stage.pipeline.nodes.get(join.node)?.parallel.forEach !== undefined) {
    const file = resultsFile(stage);
    return `## Results of the items\n${file ? `Every item's whole result is in ${file}\n` : ""}${join.output}`;
  }
  const reports = branchReports(stage.context).map((report, at) => {
    const branch = stage.order.arrival.branches?.[at];
    const logs = branch && failedCommandOf(stage, branch)?.logs;
    return logs ? { ...report, output: describeLogs(logs, report.reason ?? "", () => false).join("\n") } : report;
  });
  return `## Results of the parallel branches\n${describeBranches(reports)}`;
}

/** What a stage's task, and the `checks` that follow it, say already: most often through a variable. */
export function toldInTask({ node, task, context, expand }: StageView, checks: string): Pick<Covered, "key" | "text"> {
  const written = `${node.prompt || node.label}\n${node.verification?.criteria ?? ""}`;
  const names = [...findVariableReferences(written)]
    .filter(({ escaped }) => !escaped)
    .flatMap(({ candidates }) => candidates.map(({ name }) => name));
  const keys = new Set(names.map(bareName));
  const values = new Set(names.map((name) => expand(`\${${name}}`).trim()));
  return {
    key: (key) => keys.has(key) || checks.includes(`\n${fenced(asText(context.get(key)))}`),
    text: (text) => values.has(text.trim()) || holds(`${task}\n${checks}`, text),
  };
}

function holds(whole: string, part: string): boolean {
  return part.length >= DISTINCT_LENGTH && whole.includes(tailOf(part.trim(), RECOGNISED_LENGTH));
}

function failureSection(title: string, outcome: Outcome, logs: readonly FailureLog[], isTold: Covered["text"]): string {
  const reason = clip(reasonOf(outcome), REASON_LENGTH);
  // A model's reason is often a sentence of its reply, and a check's reason has its logs.
  const isInReply = logs.some(({ excerpt }) => excerpt !== reason && !isTold(excerpt) && holds(excerpt, reason));
  const lines = [`## ${title}`, !isInReply && !isTold(reason) && `Reason: ${reason}`];
  return [...lines, ...describeLogs(logs, reason, isTold)].filter(Boolean).join("\n");
}

function describeLogs(logs: readonly FailureLog[], reason: string, isTold: Covered["text"]): string[] {
  return logs
    .filter(({ path }) => !path || !reason.includes(path))
    .map((log) => {
      const pieces = log.excerpt.split("[...]").filter((piece) => piece.trim().length >= DISTINCT_LENGTH);
      const isInReason = reason.endsWith(log.excerpt) || holds(reason, log.excerpt);
      const isInTask = isTold(log.excerpt) || (pieces.length > 0 && pieces.every(isTold));
      return describeLog(log, !isInReason && !isInTask);
    });
}

/** The part of a stage's prompt that says how its work will be checked. It is empty if it will not be. */
function checksSection({ node, expand, variables, requiredFiles: files }: StageView): string {
  if (!node.verification) return "";
  const { schema, command, criteria } = node.verification;
  return [
    "## How your work will be checked\nSaying that you are done is not enough: all of this must hold.",
    files.length > 0 && `These files exist: ${files.join(", ")}`,
    schema && `Your last reply is JSON that fits this schema:\n${fenced(JSON.stringify(schema))}`,
    command && `This command passes:\n${fenced(spelledOut(command, variables))}`,
    criteria &&
      `A judge, who sees your work and not what you say about it, finds these criteria met:\n${expand(criteria)}`,
  ]
    .filter(Boolean)
    .join("\n");
}

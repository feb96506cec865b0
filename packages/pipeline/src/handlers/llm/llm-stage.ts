import { statSync } from "node:fs";
import { join } from "node:path";
import { failure, type Outcome } from "../../engine/outcome.js";
import { needsVerdict } from "../../engine/routes.js";
import type { ActiveStage } from "../active-stage.js";
import { headOf } from "../clip.js";
import type { StageResult } from "../handler.js";
import { outcomeOfReport, readStatusFile } from "../status-report.js";
import { agentConversation } from "./agent-conversation.js";
import { backendConversation, type Conversation, type Said } from "./conversation.js";
import { describeRoutes, reportOutcomeTool } from "./report-outcome-tool.js";
import { stagePrompt } from "./stage-prompt.js";
import { sharesSessions, threadOf } from "./threads.js";
import { unchosenLabels } from "./unchosen-labels.js";
import { verdictInText } from "./verdict-in-text.js";

const LAST_RESPONSE_LENGTH = 200;
const BY_TOOL = "call report_outcome";
const BY_LINE =
  "end your reply with a line such as `outcome=success` or `outcome=fail`, after a line `preferred_label=LABEL` if a route has a label";

/** What an attempt settles before its first request, and keeps if it is resumed. */
interface Plan {
  readonly sessionId: string;
  readonly prompt: string;
  /** The state of the workspace's `status.json`, if the prompt asks for one. */
  readonly workspaceStatus?: string;
}

/** Gives a node's prompt to a model, and gets its verdict. */
export async function runLlmStage(stage: ActiveStage): Promise<StageResult> {
  const { node, pipeline } = stage;
  const { backend } = stage.run.services;
  const verdictNeeded = needsVerdict(pipeline, node) && !node.llm.autoStatus;
  const byTool = !backend && node.llm.tools;
  const routes = describeRoutes(pipeline, node);
  // A session's tools must not change, so one that may serve several stages is told each one's routes in its prompt.
  const routesInTool = byTool && !sharesSessions(pipeline);
  const howToReport = `${byTool ? BY_TOOL : BY_LINE}.${routesInTool ? "" : `\n${routes}`}`;

  const plan = await stage.remember("plan", () =>
    planOf(
      stage,
      needsVerdict(pipeline, node)
        ? `## Your verdict\nWhere the run goes next depends on it. When you are done, ${howToReport}`
        : "",
    ),
  );
  stage.files.write("prompt.md", plan.prompt);
  const conversation = backend
    ? backendConversation(stage, backend)
    : await agentConversation(stage, {
        sessionId: plan.sessionId,
        codingTools: node.llm.tools,
        endingTool: byTool ? reportOutcomeTool(routesInTool ? routes : "") : undefined,
      });
  try {
    return withResponse(stage, await converse(stage, plan, conversation, verdictNeeded ? howToReport : undefined));
  } finally {
    await conversation.close();
  }
}

function planOf(stage: ActiveStage, reporting: string): Plan {
  const { sessionId, fidelity } = threadOf(stage);
  return {
    sessionId,
    prompt: stagePrompt(stage, stage.run.services.backend && fidelity === "full" ? "compact" : fidelity, reporting),
    workspaceStatus: /\bstatus\.json\b/i.test(stage.node.prompt) ? workspaceStatusStamp(stage) : undefined,
  };
}

/** With `howToReport`, a verdict is needed, and is asked for once more if none came. */
async function converse(
  stage: ActiveStage,
  plan: Plan,
  conversation: Conversation,
  howToReport: string | undefined,
): Promise<StageResult> {
  const first = await conversation.say("task", plan.prompt);
  if (first.type === "result") return first.result;
  const verdict = verdictOf(stage, plan, first);
  const open = verdict ? unchosenLabels(stage, verdict) : [];
  const firstOutput = first.text || verdict?.notes;
  if (howToReport === undefined || (verdict && open.length === 0))
    return { status: "success", ...verdict, output: firstOutput };

  const lack = verdict ? `Your report chose none of the routes ${quoted(open)}` : "You gave no verdict";
  const second = await conversation.say(
    "reminder",
    `${lack}, and the run cannot go on without one. Now ${howToReport}`,
  );
  if (second.type === "result") return second.result;
  const output = [firstOutput, second.text].filter(Boolean).join("\n\n");
  return { ...lastWord(stage, verdictOf(stage, plan, second) ?? verdict), output };
}

/** A label that no route has is a choice that cannot be honoured. With no label at all, the routing rules decide. */
function lastWord(stage: ActiveStage, verdict: Outcome | undefined): Outcome {
  if (!verdict) return failure("the model gave no verdict, though it was asked twice");
  const open = unchosenLabels(stage, verdict);
  if (open.length === 0) return verdict;
  if (verdict.preferredLabel)
    return failure(`the model chose "${verdict.preferredLabel}", which is none of ${quoted(open)}`);
  stage.warn(`The model chose none of ${quoted(open)}, though it was asked twice, so the first by target is taken.`);
  return verdict;
}

function quoted(labels: readonly string[]): string {
  return labels.map((label) => `"${label}"`).join(", ");
}

function verdictOf(
  stage: ActiveStage,
  plan: Plan,
  { text, report }: Extract<Said, { type: "reply" }>,
): Outcome | undefined {
  const freshInWorkspace = plan.workspaceStatus !== undefined && plan.workspaceStatus !== workspaceStatusStamp(stage);
  const outcome =
    (report === undefined ? undefined : outcomeOfReport(stage, report, "its report_outcome call")) ??
    readStatusFile(stage, stage.files.statusFile) ??
    (freshInWorkspace ? readStatusFile(stage, join(stage.workspace, "status.json")) : undefined) ??
    verdictInText(stage, text);
  if (!outcome) return undefined;
  const unexplained = outcome.status === "fail" && !outcome.failureReason && !outcome.notes;
  return { ...outcome, verdict: true, ...(unexplained && { failureReason: "that was the model's verdict" }) };
}

/** Changes whenever the file is written, even with the same content. */
function workspaceStatusStamp({ workspace }: ActiveStage): string {
  const stats = statSync(join(workspace, "status.json"), { bigint: true, throwIfNoEntry: false });
  return stats ? `${stats.ino}:${stats.size}:${stats.mtimeNs}` : "absent";
}

function withResponse({ node, files }: ActiveStage, result: StageResult): StageResult {
  if (result.status === "paused") return result;
  const output = result.output ?? "";
  files.write("response.md", output);
  const contextUpdates = {
    last_stage: node.id,
    last_response: headOf(output, LAST_RESPONSE_LENGTH),
    ...result.contextUpdates,
  };
  return { ...result, output, contextUpdates };
}

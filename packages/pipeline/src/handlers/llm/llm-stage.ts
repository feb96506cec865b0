import { sessionFormat } from "@attractor/agent";
import { failure, type Outcome } from "../../engine/outcome.js";
import { needsVerdict } from "../../engine/routes.js";
import type { PipelineNode } from "../../graph/pipeline.js";
import { recallTools, withMemories } from "../../memory/recall.js";
import type { ActiveStage } from "../active-stage.js";
import { headOf } from "../clip.js";
import type { Finished, StageResult } from "../handler.js";
import { outcomeOfReport, readStatusFile } from "../status-report.js";
import { agentConversation } from "./agent-conversation.js";
import { briefingOf, reportingOf } from "./briefing.js";
import { backendConversation, type Conversation, type Said } from "./conversation.js";
import { reportOutcomeTool } from "./report-outcome-tool.js";
import { unchosenLabels } from "./unchosen-labels.js";
import { verdictInText } from "./verdict-in-text.js";
import { type Stamps, statusStamps, workspaceStatus } from "./workspace-status.js";

const LAST_RESPONSE_LENGTH = 200;

/** What an attempt settles before its first request, and keeps if it is resumed. */
interface Plan {
  readonly sessionId: string;
  readonly prompt: string;
  readonly stamps: Stamps;
}

/** Gives a node's prompt to a model, and gets its verdict. */
export async function runLlmStage(stage: ActiveStage): Promise<StageResult> {
  const { node, pipeline } = stage;
  const { backend } = stage.run.services;
  const verdictNeeded = needsVerdict(pipeline, node) && !node.llm.autoStatus;
  const { howToReport, toolRoutes } = reportingOf(stage, backend !== undefined);

  const planned = await stage.remember("plan", () => planOf(stage));
  const plan = { ...planned, prompt: await withMemories(stage, planned.prompt) };
  stage.files.write("prompt.md", plan.prompt);
  const conversation = backend
    ? backendConversation(stage, backend)
    : await agentConversation(stage, {
        sessionId: plan.sessionId,
        codingTools: node.llm.tools,
        moreTools: node.llm.tools ? recallTools(stage) : [],
        endingTool: toolRoutes === undefined ? undefined : reportOutcomeTool(toolRoutes),
      });
  try {
    const result = await converse(stage, plan, conversation, verdictNeeded ? howToReport : undefined);
    if (result.status === "paused") return result;
    stage.files.write("response.md", result.output ?? "");
    return withResponse(node, result);
  } finally {
    await conversation.close();
  }
}

function planOf(stage: ActiveStage): Plan {
  const { services, store } = stage.run;
  const hasBegun = (sessionId: string): boolean => store.info(sessionFormat, sessionId) !== undefined;
  return {
    ...briefingOf(stage, { backend: services.backend !== undefined, hasBegun }),
    stamps: statusStamps(stage),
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
  const outcome =
    (report === undefined ? undefined : outcomeOfReport(stage, report, "its report_outcome call")) ??
    readStatusFile(stage, stage.files.statusFile) ??
    workspaceStatus(stage, plan.stamps) ??
    verdictInText(stage, text);
  if (!outcome) return undefined;
  const unexplained = outcome.status === "fail" && !outcome.failureReason && !outcome.notes;
  return { ...outcome, verdict: true, ...(unexplained && { failureReason: "that was the model's verdict" }) };
}

/** Adds what a model's reply leaves for later stages. */
export function withResponse(node: PipelineNode, result: Finished): Finished {
  const output = result.output ?? "";
  const contextUpdates = {
    last_stage: node.id,
    last_response: headOf(output, LAST_RESPONSE_LENGTH),
    ...result.contextUpdates,
  };
  return { ...result, output, contextUpdates };
}

import { defineTool } from "@attractor/agent";
import { clip } from "@attractor/agent/internal";
import * as z from "zod";
import { succeeded } from "../engine/join-outcome.js";
import { failure, isFailure, type Outcome, reasonOf } from "../engine/outcome.js";
import type { BranchResult } from "../engine/protocol.js";
import { needsVerdict } from "../engine/routes.js";
import { branchReports } from "./context/branch-reports.js";
import type { StageResult } from "./context/handler.js";
import type { AgentReply, AgentResponse } from "./context/stage-agent.js";
import type { StageContext } from "./context/stage-context.js";
import { stagePrompt } from "./model/stage-prompt.js";
import { asVerdict, outcomeOfReport } from "./model/status-report.js";
import { verdictInText } from "./model/verdict-in-text.js";
import { workerRequest } from "./model/worker.js";
import { adopt, bestOf, winnerUpdates } from "./parallel.js";

const DIFF_LENGTH = 40_000;
const IDS_LENGTH = 4000;
const pickSchema = z.looseObject({
  outcome: z.string().optional(),
  preferred_label: z.string().optional(),
  notes: z.string().optional(),
});

/** Takes on its branches' outcome. With a prompt, it has a model choose the best of them. */
export async function runFanIn(stage: StageContext): Promise<StageResult> {
  const { node, order, pipeline } = stage;
  const { branches, origin } = order.arrival;
  if (!order.given || (!branches && branchReports(stage.context).length === 0)) {
    return failure("no parallel node (shape=component) came before this fan-in, so it has no results to gather");
  }
  const candidates = branches?.filter(succeeded) ?? [];
  if (!branches?.length || node.prompt === "") return order.given;
  const picks = pipeline.nodes.get(origin)?.parallel.workspace === "pick";

  const said = candidates.length > 0 ? await askForBest(stage, candidates, picks) : undefined;
  const objection = said && objectionIn(stage, said);
  if (objection) return objection;
  const named = said && namedIn(said, candidates);
  const winner = named ?? bestOf(branches);
  if (said && !named)
    stage.warn(`The model named no branch as the best, so ${winner?.id} was chosen by its status and score.`);
  const output = said?.type === "reply" ? said.text || pickSchema.safeParse(said.report).data?.notes || "" : "";
  stage.files.write("response.md", output);
  const outcome = picks ? await adopt(stage, branches, [winner], order.given) : order.given;
  return { ...outcome, notes: `the best branch is ${winner?.id}`, contextUpdates: winnerUpdates(winner), output };
}

async function askForBest(
  stage: StageContext,
  candidates: readonly BranchResult[],
  showChanges: boolean,
): Promise<AgentResponse> {
  const { runId, order } = stage;
  const ids = clip(candidates.map(({ id }) => id).join(", "), IDS_LENGTH);
  const how = stage.agentFor("worker").capabilities.tools
    ? "Give your reasons, then call report_outcome with its id as preferred_label."
    : "End your reply with a line that holds only its id.";
  const prompt = await stage.remember("prompt", async () => {
    const changes = showChanges ? await Promise.all(candidates.map((branch) => describeChanges(stage, branch))) : [];
    return stagePrompt(
      stage,
      "compact",
      [...changes, `## Your choice\nChoose the best of these branches: ${ids}. ${how}`].join("\n\n"),
    );
  });
  stage.files.write("prompt.md", prompt);
  const endingTool = defineTool({
    name: "report_outcome",
    description: `Ends this stage and names the best branch in preferred_label, which must be one of: ${ids}. If none will do, report the outcome fail.`,
    parameters: pickSchema,
    risk: "none",
    endsTurn: true,
    execute: () => "The choice is recorded.",
  });
  const conversation = await stage.converse({
    ...workerRequest(stage),
    sessionId: `${runId}.${order.serial}`,
    tools: [endingTool],
  });
  try {
    const first = await conversation.say("task", prompt);
    const isSilent = (said: AgentResponse): boolean =>
      said.type === "reply" && !verdictIn(stage, said) && !namedIn(said, candidates) && said.report === undefined;
    if (!isSilent(first) || !needsVerdict(stage.pipeline, stage.node)) return first;
    const second = await conversation.say("reminder", `You chose none of these branches: ${ids}. ${how}`);
    if (isSilent(second))
      return { type: "result", result: failure("the model chose no branch, though it was asked twice") };
    return first.type === "reply" && second.type === "reply"
      ? { ...second, text: [first.text, second.text].filter(Boolean).join("\n\n") }
      : second;
  } finally {
    await conversation.close();
  }
}

async function describeChanges(stage: StageContext, branch: BranchResult): Promise<string> {
  const diff = await stage.workingCopy.diffOfCopy(branch);
  return `## What ${branch.id} changed in its copy of the workspace\n${clip(diff, DIFF_LENGTH) || "Nothing."}`;
}

/** A pause, a refusal, or the verdict that no branch will do. Then none is chosen. */
function objectionIn(stage: StageContext, said: AgentResponse): StageResult | undefined {
  if (said.type === "result")
    return said.result.status === "paused" || isFailure(said.result.status) ? said.result : undefined;
  const verdict = verdictIn(stage, said);
  if (!verdict || !isFailure(verdict.status)) return undefined;
  return { ...failure(`the model accepted no branch: ${reasonOf(verdict)}`), output: said.text };
}

function verdictIn(stage: StageContext, { text, report }: AgentReply): Outcome | undefined {
  const hasOutcome = pickSchema.safeParse(report).data?.outcome;
  const outcome = hasOutcome ? outcomeOfReport(stage, report, "its report_outcome call") : verdictInText(stage, text);
  return outcome && asVerdict(stage, outcome, text);
}

/** The one candidate that the model's report names, or else its last line. */
function namedIn(said: AgentResponse, candidates: readonly BranchResult[]): BranchResult | undefined {
  const reported = said.type === "reply" ? pickSchema.safeParse(said.report).data?.preferred_label : undefined;
  const fromResult = said.type === "result" && said.result.status !== "paused" ? said.result.preferredLabel : undefined;
  const text = reported ?? fromResult ?? (said.type === "reply" ? said.text.trim().split("\n").at(-1) : "") ?? "";
  const words = new Set([text.trim(), ...text.split(/[^\p{L}\p{N}_]+/u)]);
  const named = candidates.filter(({ id }) => words.has(id));
  return named.length === 1 ? named[0] : undefined;
}

import { defineTool } from "@attractor/agent";
import type { ActiveStage } from "../active-stage.js";
import type { Paused } from "../handler.js";
import { agentConversation } from "../model/agent-conversation.js";
import { type ModelChoice, stageModel } from "../model/stage-model.js";
import { toldInTask } from "../model/stage-prompt.js";
import { isSmallModel } from "../prompts/is-small-model.js";
import { renderPrompt } from "../prompts/prompts.js";
import { judgeOf } from "./plan.js";
import { showWork } from "./show-work.js";
import { findingIn, noVerdict, verdictSchema } from "./verdict.js";
import type { Finding, Work } from "./work.js";

/** In characters, at about four to a token. */
const ROOM_FOR_WORK = { small: 12_000, large: 80_000 };

const HOW_TO_REPORT =
  "Give your verdict by calling report_verdict. If you cannot call it, end your reply with the line `verdict: pass` or `verdict: fail`.";

const reportVerdict = defineTool({
  name: "report_verdict",
  description: "Ends your review. The verdict is pass only if the work meets every criterion.",
  parameters: verdictSchema,
  risk: "none",
  endsTurn: true,
  execute: () => "The verdict is recorded.",
});

/** All that is put before a judge. */
export interface Case extends Work {
  readonly snapshot: string;
  /** The evidence of the first tier. No judge is told what another thought. */
  readonly checks: string | undefined;
}

/** The second tier. */
export async function askJudge(stage: ActiveStage, matter: Case): Promise<Finding | Paused> {
  return judge(stage, `judge-${matter.round}`, await promptFor(stage, matter));
}

/** The third tier. More than half must pass the work. */
export async function holdVote(stage: ActiveStage, matter: Case, total: number): Promise<Finding | Paused> {
  const prompt = await promptFor(stage, matter);
  const voting = Array.from({ length: total }, (_, seat) => judge(stage, `vote-${matter.round}-${seat + 1}`, prompt));
  // One judge's fault must not leave the others writing to a run that has ended.
  await Promise.allSettled(voting);
  const findings: Finding[] = [];
  for (const finding of await Promise.all(voting)) {
    if ("pause" in finding) return finding;
    findings.push(finding);
  }
  const objections = findings.flatMap(({ passed, evidence }, seat) => (passed ? [] : `Judge ${seat + 1}: ${evidence}`));
  const passed = total - objections.length;
  const evidence = [`${passed} of ${total} judges passed the work.`, ...objections].join("\n");
  const carried = passed * 2 > total;
  const undecided = (!carried && findings.every((finding) => finding.passed || finding.undecided)) || undefined;
  return { passed: carried, evidence, votes: { passed, total }, undecided };
}

function modelOf({ node, run }: ActiveStage): ModelChoice {
  const choice = stageModel(judgeOf(node, run.settings), run.settings);
  if (!choice) throw new Error(`There is no model to judge ${node.id}. Set the verifier role.`);
  return choice;
}

async function promptFor(stage: ActiveStage, matter: Case): Promise<string> {
  const { run, node, pipeline } = stage;
  const small = await isSmallModel(run.services.client, modelOf(stage), stage.signal);
  const criteria = stage.expand(node.verification?.criteria ?? "");
  const goal = toldInTask(stage, criteria).text(pipeline.goal) ? "it is given below." : pipeline.goal;
  const values = {
    goal: pipeline.goal ? goal : "none is stated.",
    task: stage.task,
    criteria,
    checks: matter.checks ?? "None.",
    work: await showWork(stage, matter, matter.snapshot, ROOM_FOR_WORK[small ? "small" : "large"]),
  };
  return `${renderPrompt("verifier", values, { prompts: run.settings.prompts, small })}\n\n${HOW_TO_REPORT}`;
}

/** One judge's finding. A judge that gives none has a stand-in, which costs less than doing the work again. */
async function judge(stage: ActiveStage, name: string, prompt: string): Promise<Finding | Paused> {
  const first = await hear(stage, name, prompt);
  return "pause" in first || !first.undecided ? first : hear(stage, `${name}-again`, prompt);
}

/** A session of its own, which keeps its replies across a resume. */
async function hear(stage: ActiveStage, name: string, prompt: string): Promise<Finding | Paused> {
  const conversation = await agentConversation(stage, {
    sessionId: `${stage.runId}.${stage.order.serial}.${name}`,
    model: modelOf(stage),
    codingTools: true,
    readOnly: true,
    independent: true,
    endingTool: reportVerdict,
  });
  try {
    return (
      findingIn(await conversation.say("task", prompt)) ??
      findingIn(await conversation.say("reminder", `You gave no verdict. ${HOW_TO_REPORT}`)) ??
      noVerdict("its reply could not be read, though it was asked twice")
    );
  } finally {
    await conversation.close();
  }
}

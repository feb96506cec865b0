import { failure, isFailure } from "../../engine/outcome.js";
import type { Verification } from "../../language/graph/pipeline.js";
import type { VerificationResult } from "../../record/verification.js";
import type { Finished, Paused, StageResult } from "../context/handler.js";
import type { StageContext } from "../context/stage-context.js";
import { type ModelChoice, nameOf, stageModel } from "../context/stage-model.js";
import { matchOption } from "../interview/match-answer.js";
import { openWorker, type StageWorker } from "../model/worker.js";
import { jsonInReply } from "../text/json-in-reply.js";
import { escalationOf, planVerification, type VerificationPlan } from "./plan.js";
import {
  failedTier,
  feedback,
  handover,
  type Rejection,
  shortfall,
  unfinishedWork,
  unverifiedReason,
} from "./rejection.js";
import { beforeWork, resultOf, runTiers } from "./tiers.js";
import type { Work } from "./verdict.js";

/**
 * Has a stage work until its work passes: again with the evidence, then on a stronger model, then as a person says.
 * A resume walks the same rounds from the start, and each step that had ended gives its journaled result.
 */
export async function runVerified(stage: StageContext, verification: Verification): Promise<StageResult> {
  const plan = planVerification(verification, stage.settings.verification);
  beforeWork(stage, plan);
  const stronger = await strongerModel(stage, plan);

  let worker = await openWorker(stage);
  let retriesLeft = plan.retries;
  let escalatedTo: string | undefined;
  let message: string | undefined;
  try {
    for (let round = 1; ; round++) {
      const { result, rejection } = await runRound(stage, plan, worker, { round, message, escalatedTo });
      if (result.status === "paused" || !rejection) return result;

      const retries = rejection.remedy === "retry" && retriesLeft-- > 0;
      const successor = retries || escalatedTo !== undefined || rejection.remedy === "none" ? undefined : stronger;
      const ending = retries || successor ? undefined : await afterLastTry(stage, plan, result, rejection, round);
      if (ending) return ending;

      message = successor ? handover(rejection) : feedback(rejection);
      await announceRetry(stage, round + 1, successor && nameOf(successor));
      if (!successor) continue;
      await worker.close();
      worker = await openWorker(stage, successor);
      retriesLeft = plan.retries;
      escalatedTo = nameOf(successor);
    }
  } finally {
    await worker.close();
  }
}

interface RoundOptions extends Pick<Work, "round">, Pick<VerificationResult, "escalatedTo"> {
  readonly message: string | undefined;
}

/** One piece of work, and its checks. Without a rejection, the result is the stage's. */
async function runRound(
  stage: StageContext,
  plan: VerificationPlan,
  worker: StageWorker,
  { round, message, escalatedTo }: RoundOptions,
): Promise<{ result: StageResult; rejection?: Rejection }> {
  const progress = { retries: round + stage.attempt - 2, escalatedTo };
  stage.verification = { status: "failed", confidence: 0, tiers: [], ...progress };
  const { result: claimed, stalled } = await worker.work(round, message);
  if (claimed.status === "paused") return { result: claimed };
  // A first `fail` may be the very answer that the stage was asked for. One that follows failed checks is giving up.
  if (stalled || (claimed.status === "fail" && round > 1))
    return { result: claimed, rejection: unfinishedWork(claimed) };
  if (claimsNothing(stage, claimed)) return { result: claimed };

  const result = plan.schema ? withJsonOutput(claimed) : claimed;
  const examination = await runTiers(stage, plan, { round, output: result.output ?? "" });
  if ("pause" in examination) return { result: examination };
  if (examination.violation !== undefined)
    return { result: { ...failure(examination.violation), output: result.output } };
  stage.verification = resultOf(plan, examination, progress);
  return { result, rejection: examination.failed && failedTier(examination.failed) };
}

/** A last `retry` that `allow_partial` is about to turn into a kind of success has to pass like one. */
function claimsNothing({ node, attempt }: StageContext, { status }: Finished): boolean {
  return isFailure(status) && !(status === "retry" && node.allowPartial && attempt > node.maxRetries);
}

/** Later stages get the JSON that was checked, without the words around it. */
function withJsonOutput(result: Finished): Finished {
  const json = jsonInReply(result.output ?? "") ?? jsonInReply(result.notes ?? "");
  return json === undefined ? result : { ...result, output: json };
}

/** The model to escalate to, unless it is the stage's own. Whether there is one must not change with a resume. */
async function strongerModel(
  stage: StageContext,
  { escalationModel }: VerificationPlan,
): Promise<ModelChoice | undefined> {
  if (escalationModel === undefined) return undefined;
  const { node, settings } = stage;
  const stronger = stageModel(escalationOf(node, escalationModel), settings);
  const own = stageModel(node, settings);
  const isOwn = (): boolean =>
    stage.agentFor("worker").capabilities.sessions && stronger?.agent === own?.agent && stronger?.model === own?.model;
  return (await stage.remember("escalates to itself", isOwn)) ? undefined : stronger;
}

/** How the stage ends, or nothing if a person grants it another try. No claim that was refuted steers a failure. */
async function afterLastTry(
  stage: StageContext,
  { onUnverified }: VerificationPlan,
  result: Finished,
  rejection: Rejection,
  round: number,
): Promise<StageResult | undefined> {
  const { output } = result;
  const unfinished = rejection.remedy === "escalate";
  const unverified = unfinished ? result : { ...failure(unverifiedReason(rejection, round)), output };
  if (onUnverified === "fail") return unverified;
  const decision = await askAboutWork(stage, rejection, round, output);
  if (decision === "retry") return undefined;
  if (decision === "fail") return { ...unverified, verdict: true };
  if (decision !== "accept") return decision;
  stage.verification &&= { ...stage.verification, status: "accepted" };
  return unfinished ? { status: "success", output } : result;
}

function announceRetry(stage: StageContext, round: number, escalatedTo: string | undefined): Promise<void> {
  const { node, order } = stage;
  return stage.remember(`retrying:${round}`, () =>
    stage.remark({ type: "verification_retrying", node: node.id, serial: order.serial, round, escalatedTo }),
  );
}

const FAIL = { key: "F", label: "Fail" };
const RETRY = { key: "R", label: "Retry" };
const ACCEPT = { key: "A", label: "Accept" };

/** An interviewer that takes the first option must neither accept the work nor retry for ever. */
const options = [FAIL, RETRY, ACCEPT];

/** Asks a person what is to become of work that has used up its tries. */
export async function askAboutWork(
  stage: StageContext,
  rejection: Rejection,
  round: number,
  output = "",
): Promise<"fail" | "retry" | "accept" | Paused> {
  const reply = await stage.ask(`unverified-${round}`, {
    type: "multiple_choice",
    text: `The stage is not verified: ${shortfall(rejection, round)}. Fail it, let it retry, or accept the work as it is?`,
    options,
    details: `${output}\n\n${rejection.evidence}`.trim(),
  });
  if (reply.type === "paused") return { status: "paused", pause: reply.pause };
  const chosen = reply.type === "answered" ? matchOption(options, reply.value) : FAIL;
  if (chosen === RETRY) return "retry";
  return chosen === ACCEPT ? "accept" : "fail";
}

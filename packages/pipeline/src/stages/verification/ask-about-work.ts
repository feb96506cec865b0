import type { Paused } from "../context/handler.js";
import type { StageContext } from "../context/stage-context.js";
import { matchOption } from "../interview/match-answer.js";
import type { Rejection } from "./rejection.js";
import { shortfall } from "./rejection.js";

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

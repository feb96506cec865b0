import type { Pause } from "../../engine/protocol.js";
import { sleep } from "../../runs/sleep.js";
import type { ActiveStage } from "../active-stage.js";
import type { Interviewer, Question } from "./interviewer.js";
import { answerProblem, describeOptions } from "./match-answer.js";

export type Reply =
  | { readonly type: "answered"; readonly value: string }
  | { readonly type: "timed_out" }
  | { readonly type: "paused"; readonly pause: Pause };

/** A program that gives only unknown answers must not be asked for ever. */
const MAX_UNKNOWN_ANSWERS = 20;

/**
 * Gets a valid answer from the run's inbox or an interviewer, whichever has one first. The answer is journaled, so it
 * is never asked for twice.
 */
export async function askPerson(
  stage: ActiveStage,
  name: string,
  content: Omit<Question, "id" | "stage" | "serial">,
  interviewer: Interviewer | undefined = stage.run.services.interviewer,
): Promise<Reply> {
  const { run, node, order } = stage;
  const id = `${run.id}.${order.serial}.${name}`;
  const known = stage.recall<string>(id);
  if (known !== undefined) return { type: "answered", value: known };

  const question: Question = { ...content, id, stage: node.id, serial: order.serial };
  const began = performance.now();
  // A driver that waits in the stage's place runs it once to ask, and again to hear the answer.
  const comesToHear = run.remoteStage || run.inbox.pending("answer").some(({ questionId }) => questionId === id);
  if (!comesToHear || !run.ledger.history.openQuestions.has(id)) run.remark({ type: "interview_started", question });
  const reply = await stage.waitForPerson(() => waitForReply(stage, question, interviewer));
  const facts = { node: node.id, questionId: id, durationMs: Math.round(performance.now() - began) };
  if (reply.type === "answered") run.remark({ type: "interview_completed", ...facts, answer: reply.value });
  if (reply.type === "timed_out") run.remark({ type: "interview_timeout", ...facts });
  return reply;
}

function waitForReply(stage: ActiveStage, question: Question, interviewer: Interviewer | undefined): Promise<Reply> {
  const left = takeFromInbox(stage, question);
  if (left) return Promise.resolve(left);
  const { remoteStage } = stage.run;
  if (remoteStage) return Promise.resolve(remoteStage.timeIsUp ? { type: "timed_out" } : pausedFor(question));
  // With nobody to ask, waiting is worth it only if the wait itself decides.
  const timeDecides = question.timeoutMs !== undefined && question.default !== undefined;
  if (!interviewer && !timeDecides) return Promise.resolve(pausedFor(question));

  const over = new AbortController();
  let stopWatching: () => void;
  return new Promise<Reply>((resolve, reject) => {
    const settle = (reply: Reply | undefined): void => reply && resolve(reply);
    stage.signal.throwIfAborted();
    stage.signal.addEventListener("abort", () => reject(stage.signal.reason), { signal: over.signal });
    stopWatching = stage.run.inbox.watch(() => settle(takeFromInbox(stage, question)), reject);
    if (question.timeoutMs !== undefined) {
      sleep(question.timeoutMs, over.signal).then(() => resolve({ type: "timed_out" }), reject);
    }
    if (!interviewer) return;
    interview(stage, question, interviewer, over.signal).then(
      (reply) => settle(reply ?? (timeDecides ? undefined : pausedFor(question))),
      reject,
    );
  }).finally(() => {
    stopWatching?.();
    over.abort();
  });
}

async function interview(
  stage: ActiveStage,
  question: Question,
  interviewer: Interviewer,
  signal: AbortSignal,
): Promise<Reply | undefined> {
  for (let tries = 0; tries < MAX_UNKNOWN_ANSWERS; tries++) {
    const answer = await interviewer.ask(question, signal);
    if (signal.aborted || "skipped" in answer) return undefined;
    const problem = answerProblem(question, answer.value);
    if (problem === undefined) return accept(stage, question, answer.value);
    interviewer.inform?.(problem, question.stage);
  }
  return undefined;
}

function takeFromInbox(stage: ActiveStage, question: Question): Reply | undefined {
  for (const message of stage.run.inbox.pending("answer")) {
    if (message.node !== question.stage || (message.questionId ?? question.id) !== question.id) continue;
    const problem = answerProblem(question, message.value);
    if (problem === undefined) return accept(stage, question, message.value, message.id);
    stage.run.remark({ type: "warning", node: question.stage, message: problem }, message.id);
  }
  return undefined;
}

function accept(stage: ActiveStage, question: Question, value: string, consumes?: number): Reply {
  stage.note(question.id, value, consumes);
  return { type: "answered", value };
}

function pausedFor({ stage, text, type, options }: Question): Reply {
  const choices = type === "freeform" ? "any text" : describeOptions(options);
  return { type: "paused", pause: { cause: "question", reason: `${stage} waits for an answer: ${text} (${choices})` } };
}

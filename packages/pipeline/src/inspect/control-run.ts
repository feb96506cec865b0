import type { Store } from "@attractor/store";
import type { Question } from "../interview/interviewer.js";
import { answerProblem } from "../interview/match-answer.js";
import { findRun } from "../journal/find-run.js";
import { Inbox } from "../journal/inbox.js";
import { RunError } from "../journal/run-error.js";
import { claimRun } from "../run/claims.js";
import { sleep } from "../run/sleep.js";
import { isFinal, listingFor, type RunListing, readRun } from "./read-run.js";

const POLL_MS = 50;

/** Stops a run, whichever process owns it, and waits until it has stopped. It can be resumed afterwards. */
export async function cancelRun(
  store: Store,
  reference: string,
  signal: AbortSignal = new AbortController().signal,
): Promise<RunListing> {
  const journal = findRun(store, reference);
  const inbox = new Inbox(store, journal.id);
  while (store.isClaimed(journal.id)) {
    // An owner that is only now starting throws away what was meant for its predecessor.
    if (inbox.pending("cancel").length === 0) inbox.send({ type: "cancel" });
    await sleep(POLL_MS, signal);
  }
  const { status, costUsd, unpricedTokens } = listingFor(store, journal.id);
  if (status === "paused" || status === "interrupted") {
    const claim = claimRun(store, journal.id);
    try {
      journal.append(
        { type: "run_ended", status: "cancelled", reason: "It was cancelled.", costUsd, unpricedTokens },
        { sync: true },
      );
    } finally {
      claim.release();
    }
  }
  return listingFor(store, journal.id);
}

/**
 * Answers an open question, which `question` names by its id or its node if there are several. A running run takes the
 * answer at once, and any other when it is resumed.
 */
export function answerRun(
  store: Store,
  reference: string,
  answer: { readonly value: string; readonly question?: string },
): Question {
  const { runId, questions } = readRun(store, reference);
  const matching = questions.filter(
    ({ id, stage }) => answer.question === undefined || [id, stage].includes(answer.question),
  );
  const [question] = matching;
  const open = questions.map(({ stage }) => stage).join(", ");
  if (!question) {
    const what = questions.length > 0 ? `at "${answer.question}". It has one at: ${open}` : "that waits for an answer";
    throw new RunError("not_found", `Run ${runId} has no question ${what}.`);
  }
  if (answer.question === undefined && matching.length > 1) {
    throw new RunError("not_ready", `Run ${runId} has several open questions. Name one of: ${open}.`);
  }
  const problem = answerProblem(question, answer.value);
  if (problem !== undefined) throw new RunError("not_ready", problem);
  const inbox = new Inbox(store, runId);
  const earlier = inbox.pending("answer").find(({ questionId }) => questionId === question.id);
  if (earlier) throw new RunError("conflict", `${question.stage} has already been answered with "${earlier.value}".`);
  inbox.send({ type: "answer", node: question.stage, questionId: question.id, value: answer.value });
  return question;
}

/** Tells the agents that are at work something. If none is, the next LLM stage hears it. `node` keeps it for that stage. */
export function steerRun(
  store: Store,
  reference: string,
  message: { readonly text: string; readonly node?: string },
): RunListing {
  const listing = listingFor(store, findRun(store, reference).id);
  if (isFinal(listing.status))
    throw new RunError("conflict", `Run ${listing.runId} has ended, so no stage would hear this.`);
  if (message.text.trim() === "") throw new RunError("not_ready", "The message is empty.");
  new Inbox(store, listing.runId).send({ type: "steer", ...message });
  return listing;
}

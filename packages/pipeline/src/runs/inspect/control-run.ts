import type { Journal, Store } from "@attractor/store";
import { parseSource, toSource } from "../../language/dot/parse-source.js";
import type { PipelineSource } from "../../language/graph/pipeline.js";
import { findRun, rootOf } from "../../record/find-run.js";
import { Inbox } from "../../record/inbox.js";
import type { RunEnd, RunRecord } from "../../record/records.js";
import { isFinal } from "../../record/records.js";
import { RunError } from "../../record/run-error.js";
import type { Question } from "../../stages/interview/interviewer.js";
import { answerProblem } from "../../stages/interview/match-answer.js";
import { claimRun } from "../claims.js";
import { sleep } from "../sleep.js";
import { listingFor, type RunListing } from "./list-runs.js";
import { RunReader, readRun } from "./read-run.js";

const POLL_MS = 50;

/** An answer from outside the run. */
export interface GivenAnswer {
  readonly value: string;
  /** A question's id, or its node. It is needed when several questions wait. */
  readonly question?: string;
}

/** Stops a run, whichever process owns it, and waits until it has stopped. It can be resumed afterwards. */
export async function cancelRun(
  store: Store,
  reference: string,
  signal: AbortSignal = new AbortController().signal,
): Promise<RunListing> {
  const journal = findRun(store, reference);
  const root = rootOf(journal.id);
  if (root !== journal.id) throw new RunError("not_ready", `${journal.id} is a child of run ${root}. Cancel that one.`);
  const inbox = new Inbox(store, journal.id);
  while (store.isClaimed(journal.id)) {
    // An owner that is only now starting throws away what was meant for its predecessor.
    if (inbox.pending("cancel").length === 0) inbox.send({ type: "cancel" });
    await sleep(POLL_MS, signal);
  }
  return endIdleRun(store, journal, { status: "cancelled", reason: "It was cancelled." });
}

/** Records why a run that was queued or interrupted cannot go on. It waits to be resumed. */
export function pauseRun(store: Store, reference: string, reason: string): RunListing {
  return endIdleRun(store, findRun(store, reference), { status: "paused", reason });
}

function endIdleRun(store: Store, journal: Journal<RunRecord>, end: Pick<RunEnd, "status" | "reason">): RunListing {
  const claim = claimRun(store, journal.id);
  try {
    const { status, costUsd, unpricedTokens } = listingFor(store, journal.id);
    const isOver = isFinal(status) || status === "cancelled";
    if (!isOver) journal.append({ type: "run_ended", ...end, costUsd, unpricedTokens }, { sync: true });
  } finally {
    claim.release();
  }
  return listingFor(store, journal.id);
}

/**
 * Answers an open question, which `question` names by its id or its node if there are several. A running run takes the
 * answer at once, and any other when it is resumed.
 */
export function answerRun(store: Store, reference: string, answer: GivenAnswer): Question {
  const reader = new RunReader(store, reference);
  const inbox = new Inbox(store, rootOf(reader.runId));
  const question = questionFor(answer, reader, inbox);
  const { value } = answer;
  // Another process may have answered since.
  const checkAgain = () => questionFor({ value, question: question.id }, reader, inbox);
  inbox.send({ type: "answer", node: question.stage, questionId: question.id, value }, checkAgain);
  return question;
}

/** The question that an answer is meant for. It throws if there is none, or the answer will not do. */
function questionFor(answer: GivenAnswer, reader: RunReader, inbox: Inbox): Question {
  // The inbox is read first: an answer that has left it by then is in the journal.
  const given = inbox.pending("answer");
  const { runId, questions } = reader.report();
  if (answer.question !== undefined && reader.isClosed(answer.question)) {
    throw new RunError("conflict", `The question ${answer.question} has already been answered, or is no longer asked.`);
  }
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
  const earlier = given.find(({ questionId }) => questionId === question.id);
  if (earlier) throw new RunError("conflict", `${question.stage} has already been answered with "${earlier.value}".`);
  const problem = answerProblem(question, answer.value);
  if (problem !== undefined) throw new RunError("not_ready", problem);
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
  if (message.node !== undefined && !hasNode(store, listing.runId, message.node)) {
    throw new RunError("not_found", `Run ${listing.runId} has no node "${message.node}", so nobody would hear this.`);
  }
  const root = rootOf(listing.runId);
  new Inbox(store, root).send({ type: "steer", ...message, runId: root === listing.runId ? undefined : listing.runId });
  return listing;
}

/** Whether the run, its plan or a pipeline that it runs as a child has this node. */
function hasNode(store: Store, runId: string, node: string): boolean {
  const { source, plan, path } = readRun(store, runId);
  const isIn = ({ children, ...file }: PipelineSource): boolean => {
    const parsed = parseSource(file);
    return (parsed.ok && parsed.graph.nodes.some(({ id }) => id === node)) || Object.values(children).some(isIn);
  };
  return path.includes(node) || isIn(source) || (plan !== undefined && isIn(toSource(plan.dot)));
}

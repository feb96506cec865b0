import { CancellationScope, condition, isCancellation, workflowInfo } from "@temporalio/workflow";
import type { Answer, Request } from "../protocol.js";
import { causeOf, checksOn, localActivities } from "./activities.js";
import { acknowledge, append, type WorkflowState } from "./state.js";

const ANSWERED_KEPT = 200;
const MOST_STEERING = 100;

/** Keeps an answer or a steering message until a stage takes it, or says why not. */
export function keepMessage(
  state: WorkflowState,
  request: Extract<Request, { type: "answer" | "steer" }>,
): string | undefined {
  if (request.type === "answer") return keepAnswer(state, request.answer);
  const { steering = [] } = state;
  if (steering.length >= MOST_STEERING) return `${MOST_STEERING} messages already wait for an agent to hear them.`;
  state.steering = [...steering, { ...request.message, id: request.id }];
  return undefined;
}

function keepAnswer(state: WorkflowState, answer: Answer): string | undefined {
  const { questionId = answer.id, node } = answer;
  if (state.answered.includes(questionId)) return `${node} has already been answered.`;
  state.answered = [...state.answered.slice(1 - ANSWERED_KEPT), questionId];
  state.answers.push(answer);
  return undefined;
}

/** Answers that are given again replace those that a node had. */
export function replaceAnswers(state: WorkflowState, answers: readonly Answer[]): void {
  const nodes = new Set(answers.map(({ node }) => node));
  state.answers = [...state.answers.filter(({ node }) => !nodes.has(node)), ...answers];
}

type Opening = Extract<Request, { type: "open" }>;

/**
 * Waits, on no worker, for a request that sets a stopped run going. It resolves early to a request to cancel, and to
 * `refused` if a new run cannot start.
 */
export async function awaitOpening(state: WorkflowState): Promise<"opened" | "refused" | { cancellation: string }> {
  const { requests } = state;
  for (;;) {
    await condition(() => requests.length > 0);
    const request = requests.shift();
    if (request?.type === "cancel") return { cancellation: request.id };
    if (!request) continue;
    const refusal = request.type === "open" ? await accept(state, request) : keepMessage(state, request);
    const opens =
      refusal === undefined && (request.type === "open" || (request.type === "answer" && state.status === "paused"));
    // An answer to a question says nothing of a pilot.
    if (opens && request.type === "answer") state.mayReleaseBrakes = false;
    if (opens) open(state);
    acknowledge(state, request.id, refusal);
    if (opens) return "opened";
    if (state.status === "new" && request.type === "open") return "refused";
  }
}

function open(state: WorkflowState): void {
  if (state.status !== "new") append(state, { type: "run_resumed", settings: state.settings });
  state.status = "running";
  state.openedAt = Date.now();
}

/** Has a worker of each queue check what its stages need, before anything is paid for. It resolves to any refusal. */
async function accept(state: WorkflowState, { settings: wanted, answers }: Opening): Promise<string | undefined> {
  const { run, saved, tail, requests } = state;
  const { taskQueue } = workflowInfo();
  const scope = new CancellationScope();
  let settings = { ...wanted, chosenModels: state.settings.chosenModels };
  let isOver = false;
  void condition(() => isOver || requests.some(({ type }) => type === "cancel")).then(() => scope.cancel());
  try {
    for (const [queue, nodes] of nodesByQueue(state, taskQueue)) {
      const { checkRun } = queue === taskQueue ? localActivities : checksOn(queue, state);
      const { chosenModels } = await scope.run(() => checkRun({ run, saved, tail, settings, nodes }));
      settings = { ...settings, chosenModels };
    }
  } catch (error) {
    // The request to cancel comes next, and stops the run before it has launched a stage.
    if (!isCancellation(error)) return `On a worker: ${causeOf(error)}`;
  } finally {
    isOver = true;
  }
  state.settings = settings;
  replaceAnswers(state, answers);
  return undefined;
}

function nodesByQueue({ pipeline }: WorkflowState, ownQueue: string): Map<string, string[]> {
  const byQueue = new Map<string, string[]>();
  for (const { id, queue = ownQueue } of pipeline.nodes.values()) {
    const nodes = byQueue.get(queue) ?? [];
    nodes.push(id);
    byQueue.set(queue, nodes);
  }
  return byQueue;
}

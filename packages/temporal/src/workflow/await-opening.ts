import { CancellationScope, condition, isCancellation, workflowInfo } from "@temporalio/workflow";
import type { Request } from "../protocol.js";
import { beside, causeOf, checksOn } from "./activities.js";
import { keepAnswer, replaceAnswers } from "./answers.js";
import { acknowledge, append } from "./journal.js";
import type { Standing } from "./standing.js";

type Opening = Extract<Request, { type: "open" }>;

/**
 * Waits, on no worker, for a request that sets a stopped run going. It resolves early to a request to cancel, and to
 * `refused` if a new run cannot start.
 */
export async function awaitOpening(standing: Standing): Promise<"opened" | "refused" | { cancellation: string }> {
  const { requests } = standing;
  for (;;) {
    await condition(() => requests.length > 0);
    const request = requests.shift();
    if (request?.type === "cancel") return { cancellation: request.id };
    if (!request) continue;
    const refusal = request.type === "open" ? await accept(standing, request) : keepAnswer(standing, request.answer);
    const opens = refusal === undefined && (request.type === "open" || standing.status === "paused");
    if (opens) open(standing);
    acknowledge(standing, request.id, refusal);
    if (opens) return "opened";
    if (standing.status === "new" && request.type === "open") return "refused";
  }
}

function open(standing: Standing): void {
  if (standing.status !== "new") append(standing, { type: "run_resumed", settings: standing.settings });
  standing.status = "running";
  standing.openedAt = Date.now();
}

/** Has a worker of each queue check what its stages need, before anything is paid for. It resolves to any refusal. */
async function accept(standing: Standing, { settings: wanted, answers }: Opening): Promise<string | undefined> {
  const { run, saved, tail, requests } = standing;
  const { taskQueue } = workflowInfo();
  const scope = new CancellationScope();
  let settings = { ...wanted, chosenModels: standing.settings.chosenModels };
  let isOver = false;
  void condition(() => isOver || requests.some(({ type }) => type === "cancel")).then(() => scope.cancel());
  try {
    for (const [queue, nodes] of nodesByQueue(standing, taskQueue)) {
      const { checkRun } = queue === taskQueue ? beside : checksOn(queue, standing);
      const { chosenModels } = await scope.run(() => checkRun({ run, saved, tail, settings, nodes }));
      settings = { ...settings, chosenModels };
    }
  } catch (error) {
    // The request to cancel comes next, and ends the sitting before it has launched a stage.
    if (!isCancellation(error)) return `On a worker: ${causeOf(error)}`;
  } finally {
    isOver = true;
  }
  standing.settings = settings;
  replaceAnswers(standing, answers);
  return undefined;
}

function nodesByQueue({ pipeline }: Standing, ownQueue: string): Map<string, string[]> {
  const byQueue = new Map<string, string[]>();
  for (const { id, queue = ownQueue } of pipeline.nodes.values()) {
    const nodes = byQueue.get(queue) ?? [];
    nodes.push(id);
    byQueue.set(queue, nodes);
  }
  return byQueue;
}

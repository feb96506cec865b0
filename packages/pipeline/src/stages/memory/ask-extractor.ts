import { Session, type TurnResult } from "@attractor/agent";
import type { ActiveStage } from "../active-stage.js";
import { type ModelChoice, onModel, stageModel } from "../model/stage-model.js";

/** The stage's work is done and waits for this, so a provider's trouble is not borne for long. */
const RETRY_MS = 20_000;

/** The model in the `extractor` role, else the run's default, else the stage's. A back end does not stand in for one. */
export function extractorModel({ run, node }: ActiveStage): ModelChoice | undefined {
  const { settings, services } = run;
  if (services.backend && settings.roles?.extractor === undefined) return undefined;
  return stageModel(onModel(node, "extractor"), settings) ?? stageModel(node, settings);
}

/** Asks in a session of its own, whose journal counts the cost and keeps a resume from asking again. */
export async function askExtractor(
  stage: ActiveStage,
  model: ModelChoice,
  prompt: string,
  signal: AbortSignal,
): Promise<string> {
  const { run, order } = stage;
  const { retry, client } = run.services;
  const session = new Session({
    ...model,
    client,
    store: run.store,
    id: `${run.id}.${order.serial}.extractor`,
    parentId: run.id,
    environment: run.environments.forAuthor,
    useTools: false,
    budget: run.budget,
    retry: { ...retry, maxElapsedMs: Math.min(retry?.maxElapsedMs ?? RETRY_MS, RETRY_MS) },
  });
  try {
    const turn = await session.submit(prompt, { key: "extract", signal });
    stage.addCost(turn.spend.costUsd);
    if (turn.status !== "completed") throw new Error(whyNoReply(turn));
    return turn.text;
  } finally {
    await session.close();
  }
}

function whyNoReply(turn: TurnResult): string {
  if (turn.status === "error") return turn.error.message;
  if (turn.status === "paused") return turn.reason;
  return turn.status === "interrupted" ? "The extractor took too long." : `The extractor's reply was ${turn.status}.`;
}

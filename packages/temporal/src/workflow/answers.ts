import type { StageOrder } from "@attractor/pipeline/internal/engine";
import type { Answer } from "../protocol.js";
import type { Standing } from "./standing.js";

const ANSWERED_KEPT = 200;

/** Keeps an answer until a stage takes it, or says why not. */
export function keepAnswer(standing: Standing, answer: Answer): string | undefined {
  const { questionId = answer.id, node } = answer;
  if (standing.answered.includes(questionId)) return `${node} has already been answered.`;
  standing.answered = [...standing.answered.slice(1 - ANSWERED_KEPT), questionId];
  standing.answers.push(answer);
  return undefined;
}

/** Answers that are given again replace those that a node had. */
export function replaceAnswers(standing: Standing, answers: readonly Answer[]): void {
  const nodes = new Set(answers.map(({ node }) => node));
  standing.answers = [...standing.answers.filter(({ node }) => !nodes.has(node)), ...answers];
}

/** Whether an answer may be for a stage, or for the child pipeline that it runs. */
export function concerns({ run, pipeline }: Standing, order: StageOrder, { node, questionId }: Answer): boolean {
  if (questionId !== undefined) {
    return [`${run.id}.${order.serial}.`, `${run.id}.child-${order.serial}.`].some((own) => questionId.startsWith(own));
  }
  return node === order.node || pipeline.nodes.get(order.node)?.type === "stack.manager_loop";
}

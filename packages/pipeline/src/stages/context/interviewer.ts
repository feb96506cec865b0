import type { Question } from "../../record/question.js";

/** A reply. A question that is skipped pauses the run. */
export type Answer = { readonly value: string } | { readonly skipped: true };

/** A way to reach a person. */
export interface Interviewer {
  /** The signal aborts when the answer is no longer wanted. */
  ask(question: Question, signal: AbortSignal): Answer | Promise<Answer>;
  /** Says why an answer was not accepted, before the question is asked again. */
  inform?(message: string, stage: string): void;
}

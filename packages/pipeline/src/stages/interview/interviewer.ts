/** One of a question's choices. An answer may give its key, its label or its target. */
export interface QuestionOption {
  readonly key: string;
  readonly label: string;
  readonly to?: string;
  /** For a yes or a no, the label of its edge, which names it too. */
  readonly edgeLabel?: string;
}

/** Something that only a person can decide. */
export interface Question {
  /** Unique in the run, and the same after a resume. */
  readonly id: string;
  readonly type: "multiple_choice" | "yes_no" | "confirmation" | "freeform";
  readonly text: string;
  readonly options: readonly QuestionOption[];
  /** The node that asks, and its attempt's serial. */
  readonly stage: string;
  readonly serial: number;
  /** What the question is about. At a gate, it is the whole output of the work before it. */
  readonly details?: string;
  /** The details are the very thing to be approved, such as a plan with its commands, so all of them must be shown. */
  readonly wholeDetails?: true;
  readonly timeoutMs?: number;
  /** The answer that a timeout gives. */
  readonly default?: string;
}

/** A reply. A question that is skipped pauses the run. */
export type Answer = { readonly value: string } | { readonly skipped: true };

/** A way to reach a person. */
export interface Interviewer {
  /** The signal aborts when the answer is no longer wanted. */
  ask(question: Question, signal: AbortSignal): Answer | Promise<Answer>;
  /** Says why an answer was not accepted, before the question is asked again. */
  inform?(message: string, stage: string): void;
}

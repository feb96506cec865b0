import type { Question } from "../../record/question.js";
import type { Answer, Interviewer } from "../context/interviewer.js";
import { matchOption } from "./match-answer.js";

/** Takes each question's first choice, which for a yes-or-no question is yes. */
export class AutoApproveInterviewer implements Interviewer {
  ask({ type, options }: Question): Answer {
    const [first] = options;
    if (!first || (type === "freeform" && options.length === 1)) return { value: "auto-approved" };
    return { value: [first.label, first.to].find((name) => name && matchOption(options, name) === first) ?? first.key };
  }
}

/** Hands each question to a function. */
export class CallbackInterviewer implements Interviewer {
  readonly ask: Interviewer["ask"];

  constructor(callback: Interviewer["ask"]) {
    this.ask = callback;
  }
}

/** Gives prepared answers in order, and skips once they are used up. */
export class QueueInterviewer implements Interviewer {
  readonly #answers: string[];

  constructor(answers: Iterable<string>) {
    this.#answers = [...answers];
  }

  ask(): Answer {
    const value = this.#answers.shift();
    return value === undefined ? { skipped: true } : { value };
  }
}

/** Keeps each question that another interviewer was asked, with its answer. */
export class RecordingInterviewer implements Interviewer {
  readonly recordings: { readonly question: Question; readonly answer: Answer }[] = [];
  readonly #inner: Interviewer;

  constructor(inner: Interviewer) {
    this.#inner = inner;
  }

  async ask(question: Question, signal: AbortSignal): Promise<Answer> {
    const answer = await this.#inner.ask(question, signal);
    this.recordings.push({ question, answer });
    return answer;
  }

  inform(message: string, stage: string): void {
    this.#inner.inform?.(message, stage);
  }
}

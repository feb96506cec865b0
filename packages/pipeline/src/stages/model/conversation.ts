import type { ActiveStage } from "../active-stage.js";
import type { Backend, StageResult } from "../handler.js";

/** What came of one message. */
export type Said =
  /** A whole reply, with the arguments of `report_outcome` if that was called. */
  | {
      readonly type: "reply";
      readonly text: string;
      readonly report?: unknown;
      /** The last thing that the model said, which a reply that is only a call may have left to stand. */
      readonly earlierText?: string;
    }
  | Settled;

/** Something that settles the stage whatever the reply says: a pause, a refusal, a limit. */
export interface Settled {
  readonly type: "result";
  readonly result: StageResult;
  /** The result is a failure of the model to finish its turn. Another message, or another model, may get further. */
  readonly stalled?: { readonly reason: string; readonly text: string };
}

/** A stage's exchange with a model. A message with a name that was used before is not sent, or paid for, again. */
export interface Conversation {
  say(name: string, text: string): Promise<Said>;
  close(): Promise<void>;
}

/** A back end keeps no history, so each message repeats the ones before it. */
export function backendConversation(stage: ActiveStage, backend: Backend): Conversation {
  const transcript: string[] = [];
  return {
    async say(name, text) {
      transcript.push(text);
      let answer = stage.recall<string | StageResult>(name);
      if (answer === undefined) await stage.run.save();
      const reached = answer === undefined ? stage.run.budget.reached() : undefined;
      if (reached)
        return {
          type: "result",
          result: { status: "paused", pause: { cause: reached.bound, reason: reached.reason } },
        };
      if (answer === undefined) {
        answer = await backend(stage, transcript.join("\n\n"));
        const final = typeof answer === "string" || answer.status !== "paused";
        if (final && !stage.signal.aborted) stage.note(name, answer);
      }
      if (typeof answer !== "string") return { type: "result", result: answer };
      transcript.push(`## Your reply\n${answer}`);
      return { type: "reply", text: answer };
    },
    close: () => Promise.resolve(),
  };
}

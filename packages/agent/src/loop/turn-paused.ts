import type { TurnBreak } from "../session/turn-result.js";

type Pause = Extract<TurnBreak, { status: "paused" }>;

/** Thrown from any depth of the loop to pause the turn. A tool cannot throw past its runner, so it returns this. */
export class TurnPaused extends Error {
  readonly pause: Pause;
  readonly output: string;

  constructor(cause: Pause["cause"], reason: string) {
    super(reason);
    this.pause = { status: "paused", cause, reason };
    this.output = reason;
  }
}

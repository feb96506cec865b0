import { ConfigurationError, SDKError } from "../errors/errors.js";
import { type Batches, closedEarly, interruptible, readAhead } from "../streaming/batched-stream.js";
import { finishEvent } from "../streaming/stream-event.js";
import { toolLoop } from "./generate.js";
import type { GenerateEvent, GenerateOptions, GenerateResult } from "./types.js";

type Outcome = { result: GenerateResult } | { error: unknown };

/** One streamed generation. It starts when it is first read, is read once, and keeps its outcome. */
export class StreamRun {
  readonly #options: GenerateOptions;
  readonly #outcome: Promise<Outcome>;
  #resolve: ((outcome: Outcome) => void) | undefined;
  /** Set once the stream has been taken. */
  #interrupt: (() => void) | undefined;
  /** Set while the outcome depends on a loop's asking for more. */
  #runToEnd: (() => Promise<void>) | undefined;

  constructor(options: GenerateOptions) {
    this.#options = options;
    this.#outcome = new Promise((resolve) => {
      this.#resolve = resolve;
    });
  }

  take(): Batches<GenerateEvent> {
    const { batches, runToEnd } = readAhead(this.#start());
    this.#runToEnd = runToEnd;
    return batches;
  }

  /** Ends the generation at once, because its reader has left. */
  readonly interrupt = (): void => {
    this.#settle({ error: closedEarly() });
    this.#interrupt?.();
  };

  /**
   * Reads the stream itself, unless a loop has taken it by the end of this tick. Then it reads ahead of that loop, which
   * may be the very one that waits for this.
   */
  async result(): Promise<GenerateResult> {
    await Promise.resolve();
    if (!this.#interrupt) {
      const batches = this.#start();
      while (!(await batches.next()).done);
    }
    void this.#runToEnd?.();
    this.#runToEnd = undefined;
    const outcome = await this.#outcome;
    if ("error" in outcome) throw outcome.error;
    return outcome.result;
  }

  #start(): Batches<GenerateEvent> {
    if (this.#interrupt) throw new ConfigurationError("A stream can be read only once, and this one has been.");
    const { batches, interrupt } = interruptible(this.#options.abortSignal, (signal) => this.#batches(signal));
    this.#interrupt = interrupt;
    return batches;
  }

  #settle(outcome: Outcome): void {
    this.#runToEnd = undefined;
    this.#resolve?.(outcome);
  }

  /** The outcome is settled before the last event, so that a loop which leaves at that event does not undo it. */
  async *#batches(abortSignal: AbortSignal): Batches<GenerateEvent> {
    try {
      const result = yield* toolLoop({ ...this.#options, abortSignal }, true);
      this.#settle({ result });
      yield [finishEvent({ ...result.response, warnings: result.warnings })];
    } catch (error) {
      this.#settle({ error });
      if (error instanceof SDKError) yield [{ type: "error", error }];
      throw error;
    }
  }
}

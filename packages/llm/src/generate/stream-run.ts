import { AbortError, ConfigurationError, SDKError } from "../errors/errors.js";
import { finishEvent } from "../model/stream-event.js";
import type { Batches } from "../streaming/batched-stream.js";
import type { GenerateOptions } from "./options.js";
import type { GenerateEvent, GenerateResult } from "./results.js";
import { toolLoop } from "./tool-loop.js";

type Outcome = { result: GenerateResult } | { error: unknown };

/** One streamed generation. It starts when it is first read, is read once, and keeps its outcome. */
export class StreamRun {
  readonly #options: GenerateOptions;
  readonly #outcome: Promise<Outcome>;
  #settle: ((outcome: Outcome) => void) | undefined;
  #isTaken = false;

  constructor(options: GenerateOptions) {
    this.#options = options;
    this.#outcome = new Promise((resolve) => {
      this.#settle = resolve;
    });
  }

  take(): Batches<GenerateEvent> {
    if (this.#isTaken) throw new ConfigurationError("A stream can be read only once, and this one has been.");
    this.#isTaken = true;
    return this.#batches();
  }

  /** Reads the stream itself, unless a loop has taken it by the end of this tick. */
  async result(): Promise<GenerateResult> {
    await Promise.resolve();
    if (!this.#isTaken) {
      const batches = this.take();
      while (!(await batches.next()).done);
    }
    const outcome = await this.#outcome;
    if ("error" in outcome) throw outcome.error;
    return outcome.result;
  }

  /** The outcome is settled before the last event, so that it can be awaited from inside the loop. */
  async *#batches(): Batches<GenerateEvent> {
    try {
      const result = yield* toolLoop(this.#options, true);
      this.#settle?.({ result });
      yield [finishEvent({ ...result.response, warnings: result.warnings })];
    } catch (error) {
      this.#settle?.({ error });
      if (error instanceof SDKError) yield [{ type: "error", error }];
      throw error;
    } finally {
      this.#settle?.({ error: new AbortError("The stream was closed before it finished.") });
    }
  }
}

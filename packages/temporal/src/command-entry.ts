import type { Config } from "@attractor/config";
import type { TemporalRuns, TemporalWorker, WorkerOptions } from "./options.js";

export type * from "./options.js";

/**
 * What `@attractor/temporal/internal/command` exports for the `attractor` command of the same version. It takes plain settings,
 * because the command has its own copy of the libraries, whose clients and errors this package's would not recognise.
 */
export interface CommandEntry {
  readonly version: string;
  /** `remote` is for the runs that it starts. */
  connect(
    config: Config,
    place: { readonly address: string; readonly remote?: string },
    warn: (message: string) => void,
  ): Promise<TemporalRuns>;
  work(
    config: Config,
    options: Pick<WorkerOptions, "address" | "concurrency" | "onStage" | "signal">,
    warn: (message: string) => void,
  ): Promise<TemporalWorker>;
}

import type { RunEvent, RunListing, RunReport, RunStatus } from "@attractor/pipeline";

/** A row of the list. */
export interface ListedRun
  extends Pick<RunListing, "name" | "goal" | "status" | "startedAt" | "costUsd" | "unpricedTokens"> {
  readonly id: string;
  readonly openQuestions: number;
  readonly simulate: boolean;
}

/** What the dashboard asks of a service. The `RunService` of `@attractor/server` is one. */
export interface WatchedService {
  readonly runs: {
    list(request: { limit: number; offset?: number; waiting?: boolean }): {
      readonly runs: readonly ListedRun[];
      readonly hasMore: boolean;
    };
    report(run: string): RunReport;
    stage(run: string, serial: number): { readonly command?: string };
  };
  events(
    run: string,
    options: { after: number; signal: AbortSignal },
  ): AsyncIterable<readonly { readonly id?: number; readonly event: RunEvent }[]>;
  answer(run: string, answer: { value: string; question: string }): Promise<unknown>;
  cancel(run: string, signal: AbortSignal): Promise<{ readonly status: RunStatus }>;
}

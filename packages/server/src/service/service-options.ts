import type { GoalOptions, ResumeOptions, RunOptions } from "@attractor/pipeline";
import type { Store } from "@attractor/store";

/** What a service is made from. */
export interface ServiceOptions {
  readonly store: Store;
  /** The folders in which runs may work and pipelines may name files. The first is the default workspace. */
  readonly roots: readonly string[];
  /** With the first root, says which stored runs are this service's own. The default is "service". */
  readonly name?: string;
  /** How many runs work at once. The default is 4. */
  readonly concurrency?: number;
  /**
   * The options for a run in a workspace, which a request may add to. Those of the first root set the most that any
   * run's models may do.
   */
  readonly runOptions?: (workspace: string) => GoalOptions;
  /** The command that runs a workspace's tests, for a ready-made pipeline that is given none. */
  readonly findTestCommand?: (workspace: string) => string | undefined;
  /** Hears of faults that no request is there to be told of. */
  readonly onError: (error: unknown) => void;
}

/** The code among a new run's options. A stored run takes that anew, and keeps the settings that it has. */
export function servicesOf(options: RunOptions): ResumeOptions {
  const { client, chooseModel, mcpServers, env, handlers, backend, transforms, rules, approve, retry } = options;
  const { keepAwake, onEvent } = options;
  return {
    client,
    chooseModel,
    mcpServers,
    env,
    handlers,
    backend,
    transforms,
    rules,
    approve,
    retry,
    keepAwake,
    onEvent,
  };
}

import { type ExecutionEnvironment, LocalExecutionEnvironment, Session } from "@attractor/agent";
import { Client } from "@attractor/llm";
import type { Store } from "@attractor/store";
import type { KeptFlags } from "./session-flags.js";

export interface SessionPlace {
  readonly store: Store;
  /** The stored session to reopen. */
  readonly id?: string;
  readonly workingDirectory: string;
}

/** A session by the flags. The caller closes it, and cleans up its environment. */
export async function openSession(place: SessionPlace, flags: KeptFlags & { model: string }): Promise<Session> {
  const environment: ExecutionEnvironment = new LocalExecutionEnvironment({ workingDirectory: place.workingDirectory });
  try {
    return new Session({
      client: Client.fromEnv(process.env),
      store: place.store,
      id: place.id,
      environment,
      model: flags.model,
      provider: flags.provider,
      profile: flags.profile,
      reasoningEffort: flags.effort,
      contextWindow: flags.contextWindow,
      maxTurns: flags.maxTurns,
      budget: { maxCostUsd: flags.maxCost, maxTokensTotal: flags.maxTokensTotal },
      permissions: {
        mode: flags.permissions ?? "ask",
        allow: flags.allow,
        deny: flags.deny,
        protectedPaths: [place.store.home],
      },
      metadata: { flags },
    });
  } catch (error) {
    await environment.cleanup();
    throw error;
  }
}

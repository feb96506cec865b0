import { existsSync, statSync } from "node:fs";
import { createEnvironment, Session } from "@attractor/agent";
import { Client } from "@attractor/llm";
import type { Store } from "@attractor/store";
import { note } from "../terminal/print.js";
import { UsageError } from "../usage-error.js";
import type { KeptFlags } from "./session-flags.js";

export interface SessionPlace {
  readonly store: Store;
  /** The stored session to reopen. */
  readonly id?: string;
  readonly workingDirectory: string;
}

/** A session by the flags. The caller closes it, and cleans up its environment. */
export async function openSession(
  { store, id, workingDirectory }: SessionPlace,
  flags: KeptFlags & { readonly model: string },
): Promise<Session> {
  const client = Client.fromEnv(process.env, { connection: { transport: "undici" } });
  const target = client.resolve(flags);
  if (!existsSync(workingDirectory) || !statSync(workingDirectory).isDirectory()) {
    throw new UsageError(`The workspace ${workingDirectory} is not a directory.`);
  }
  const environment = await createEnvironment({
    workingDirectory,
    sandbox: flags.sandbox ?? "auto",
    allowNetwork: flags.allowNetwork,
    home: store.home,
    onNoSandbox: ({ reason, remedy }) => note("yellow", `warning: There is no sandbox. ${reason} ${remedy}`),
  });
  try {
    return new Session({
      client,
      store,
      id,
      environment,
      ...target,
      profile: flags.profile,
      reasoningEffort: flags.effort,
      contextWindow: flags.contextWindow,
      maxTurns: flags.maxTurns,
      budget: { maxCostUsd: flags.maxCost, maxTokensTotal: flags.maxTokensTotal },
      permissions: {
        mode: flags.permissions ?? "ask",
        allow: flags.allow,
        deny: flags.deny,
        protectedPaths: [store.home],
      },
      metadata: { flags },
    });
  } catch (error) {
    await environment.cleanup();
    // This is how a session refuses a rule that it cannot read.
    throw error instanceof TypeError ? new UsageError(error.message, { cause: error }) : error;
  }
}

import { existsSync, statSync } from "node:fs";
import { createEnvironment, Session, type SessionOptions } from "@attractor/agent";
import {
  agentSettings,
  type Config,
  chooseModel,
  commandVariables,
  createClient,
  logSessionEvent,
  mcpServersOf,
} from "@attractor/config";
import type { Store } from "@attractor/store";
import { logFor, warn, warnOfWaiting } from "../settings.js";
import { UsageError } from "../usage-error.js";
import type { KeptFlags } from "./session-flags.js";

export interface SessionPlace extends Pick<SessionOptions, "approve" | "snapshots" | "tools"> {
  readonly store: Store;
  readonly config: Config;
  /** The stored session to reopen. */
  readonly id?: string;
  readonly workingDirectory: string;
}

/** A new session's flags, completed from the settings, which were read with these flags as their last layer. */
export async function newSessionFlags(
  config: Config,
  flags: KeptFlags,
): Promise<KeptFlags & { readonly model: string }> {
  warnOfWaiting(config);
  const { permissions, sandbox, limits } = config.settings;
  const client = createClient(config);
  const target = await chooseModel(config, client).finally(() => client.close());
  return {
    ...flags,
    ...target,
    permissions: permissions.mode ?? "ask",
    allow: permissions.allow,
    deny: permissions.deny,
    sandbox: sandbox.kind,
    allowNetwork: sandbox.allow_network,
    maxCost: limits.max_cost,
    maxTokensTotal: limits.max_tokens_total,
    maxTurns: limits.max_turns,
    settings: agentSettings(config),
  };
}

/** A session by the flags. The caller closes it, and cleans up its environment. */
export async function openSession(
  { config, workingDirectory, ...place }: SessionPlace,
  flags: KeptFlags & { readonly model: string },
  onWarning: (message: string) => void = warn,
): Promise<Session> {
  const { model, provider, settings = agentSettings(config) } = flags;
  const { home } = place.store;
  const client = createClient(config);
  // A missing key is reported before a sandbox is started or a session is stored.
  client.resolve(flags);
  if (!existsSync(workingDirectory) || !statSync(workingDirectory).isDirectory()) {
    throw new UsageError(`The workspace ${workingDirectory} is not a directory.`);
  }
  const mcpServers = mcpServersOf(config, onWarning);
  const log = logFor(config);
  const environment = await createEnvironment({
    ...settings.sandboxSettings,
    workingDirectory,
    env: commandVariables(config),
    sandbox: flags.sandbox ?? "auto",
    allowNetwork: flags.allowNetwork,
    home,
    onNoSandbox: ({ reason, remedy }) => onWarning(`There is no sandbox. ${reason} ${remedy}`),
  });
  try {
    return new Session({
      ...place,
      client,
      environment,
      model,
      provider,
      mcpServers,
      profile: flags.profile,
      systemPrompt: settings.systemPrompt,
      instructions: settings.instructions,
      reasoningEffort: flags.effort,
      contextWindow: flags.contextWindow,
      maxTurns: flags.maxTurns,
      defaultCommandTimeoutMs: settings.defaultCommandTimeoutMs,
      budget: { maxCostUsd: flags.maxCost, maxTokensTotal: flags.maxTokensTotal },
      permissions: {
        mode: flags.permissions ?? "ask",
        allow: flags.allow,
        deny: flags.deny,
        writable: settings.permissions.writable,
        protectedPaths: [home, ...(settings.permissions.protectedPaths ?? [])],
      },
      metadata: { flags },
      onEvent: (event) => logSessionEvent(log, event),
    });
  } catch (error) {
    await environment.cleanup();
    throw error;
  }
}

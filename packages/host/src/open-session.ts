import { existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { createEnvironment, Session, type SessionOptions } from "@attractor/agent";
import { type Config, SettingsError } from "@attractor/config";
import { agentSettings, commandVariables } from "./agent-settings.js";
import { createClient } from "./create-client.js";
import { mcpServersOf } from "./mcp-servers.js";
import type { SettledFlags } from "./session-flags.js";

/** Where a session works and is kept. */
export interface SessionPlace extends Pick<SessionOptions, "approve" | "onEvent" | "tools"> {
  readonly store: NonNullable<SessionOptions["store"]>;
  readonly config: Config;
  /** The stored session to reopen. */
  readonly id?: string;
  readonly workingDirectory: string;
}

/** In the user's home folder or above it, the first edit would copy all that they own. */
export function takesSnapshots(workingDirectory: string): boolean {
  return !`${homedir()}/`.startsWith(join(workingDirectory, "/"));
}

/** A session by the flags. The caller closes it, and cleans up its environment. */
export async function openSession(
  { config, workingDirectory, ...place }: SessionPlace,
  flags: SettledFlags,
  warn: (message: string) => void,
): Promise<Session> {
  const { model, provider, settings = agentSettings(config) } = flags;
  const { home } = place.store;
  const client = createClient(config);
  // A missing key is reported before a sandbox is started or a session is stored.
  client.resolve(flags);
  if (!existsSync(workingDirectory) || !statSync(workingDirectory).isDirectory()) {
    throw new SettingsError(`The workspace ${workingDirectory} is not a directory.`);
  }
  const mcpServers = mcpServersOf(config, warn);
  const environment = await createEnvironment({
    ...settings.sandboxSettings,
    workingDirectory,
    env: commandVariables(config),
    sandbox: flags.sandbox ?? "auto",
    allowNetwork: flags.allowNetwork,
    home,
    onNoSandbox: ({ reason, remedy }) => warn(`There is no sandbox. ${reason} ${remedy}`),
  });
  try {
    return new Session({
      ...place,
      client,
      environment,
      model,
      provider,
      mcpServers,
      snapshots: takesSnapshots(workingDirectory),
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
    });
  } catch (error) {
    await environment.cleanup();
    throw error;
  }
}

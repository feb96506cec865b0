import type { PermissionOptions, SandboxKind } from "@attractor/agent";
import { type Config, keyVariablesOf, readNamedFile, type Variables } from "@attractor/config";
import type { SandboxSettings } from "@attractor/pipeline";

/** What the settings say about any agent, in a session or in a run. It is plain JSON with no secret, to be journaled. */
export interface AgentSettings {
  readonly permissions: Partial<PermissionOptions>;
  readonly sandbox: SandboxKind;
  readonly allowNetwork: boolean;
  readonly sandboxSettings: SandboxSettings;
  readonly systemPrompt?: string;
  readonly instructions?: string;
  readonly defaultCommandTimeoutMs?: number;
}

export function agentSettings(config: Config): AgentSettings {
  const { permissions, sandbox, limits, system_prompt: prompt } = config.settings;
  const { user, projectFile } = config.places;
  const { writable, readable, hidden, image, memory_mb: memoryMb, processes, cpus } = sandbox;
  return {
    permissions: { ...permissions, writable, protectedPaths: [user, projectFile] },
    sandbox: sandbox.kind,
    allowNetwork: sandbox.allow_network,
    sandboxSettings: { writable, readable, hidden: [...hidden, user], image, limits: { memoryMb, processes, cpus } },
    systemPrompt: prompt.replace ?? readNamedFile(config, ["system_prompt", "replace_file"])?.trim(),
    instructions:
      [readNamedFile(config, ["system_prompt", "append_file"])?.trim(), prompt.append].filter(Boolean).join("\n\n") ||
      undefined,
    defaultCommandTimeoutMs: limits.command_timeout,
  };
}

/** The variables that commands start from: the process's own, without any provider's key or the server's token. */
export function commandVariables(config: Config): Variables {
  const keys = [...keyVariablesOf(config), "ATTRACTOR_TOKEN"];
  return Object.fromEntries(Object.entries(config.env).filter(([name]) => !keys.includes(name)));
}

import { type AgentDefinition, presets } from "@attractor/acp";
import { type Config, expand, expandAll, type Settings, SettingsError } from "@attractor/config";
import { getModelInfo } from "@attractor/llm";
import { BUILT_IN_AGENT } from "@attractor/pipeline/internal/values";
import { createClient } from "./client.js";

/** The presets, with what the settings change and add. One that cannot be read is left out, with a warning. */
export function agentDefinitions(config: Config, warn: (message: string) => void): Record<string, AgentDefinition> {
  const definitions = new Map(Object.entries(presets));
  for (const [name, agent] of Object.entries(config.settings.agents)) {
    try {
      definitions.set(name, definitionOf(config, name, agent));
    } catch (error) {
      if (!(error instanceof SettingsError)) throw error;
      warn(`${error.message} The agent is left out.`);
      definitions.delete(name);
    }
  }
  return Object.fromEntries(definitions);
}

function definitionOf(config: Config, name: string, agent: Settings["agents"][string]): AgentDefinition {
  const at = (key: string): string[] => ["agents", name, key];
  const preset = Object.hasOwn(presets, name) ? presets[name] : undefined;
  const command = agent.command === undefined ? preset?.command : expand(agent.command, config, at("command"));
  if (name === BUILT_IN_AGENT) throw new SettingsError(`agents.${name} has the built-in agent's name.`);
  if (command === undefined) throw new SettingsError(`agents.${name} needs a command.`);
  return {
    ...preset,
    command,
    args: agent.args?.map((argument) => expand(argument, config, at("args"))) ?? preset?.args,
    env: { ...preset?.env, ...expandAll(agent.env ?? {}, config, at("env")) },
    keyVariables: agent.key_variables ?? preset?.keyVariables,
    domains: [...(preset?.domains ?? []), ...(agent.domains ?? [])],
    stateFolders: [...(preset?.stateFolders ?? []), ...(agent.state_folders ?? [])],
    asksPermission: agent.asks_permission ?? preset?.asksPermission,
    mode: agent.mode ?? preset?.mode,
    turnTimeoutMs: agent.turn_timeout,
    maxToolCalls: agent.max_tool_calls,
  };
}

/** A role may name an agent with no `agent:` before it, unless that is also the name of a model that is ready for use. */
export function withAgentPrefix(config: Config, name: string | undefined): string | undefined {
  const { agents, models } = config.settings;
  if (name === undefined || !Object.hasOwn({ ...presets, ...agents }, name) || Object.hasOwn(models, name)) return name;
  const provider = getModelInfo(name)?.provider;
  const isModel = provider !== undefined && createClient(config).configuredProviders.includes(provider);
  return isModel ? name : `agent:${name}`;
}

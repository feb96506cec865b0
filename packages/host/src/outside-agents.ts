import { type AgentDefinition, type AgentStatus, agentStatus, presets } from "@attractor/acp";
import { type Config, expand, expandAll, type Settings, SettingsError } from "@attractor/config";
import { getModelInfo, type ModelReference } from "@attractor/llm";
import { BUILT_IN_AGENT } from "@attractor/pipeline/internal/values";
import { NoModelError } from "./choose-model.js";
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

export interface KnownAgent extends AgentStatus {
  readonly name: string;
  readonly definition: AgentDefinition;
}

/** Each agent that the settings know, with what this machine has of it. */
export function knownAgents(config: Config, warn: (message: string) => void = () => undefined): KnownAgent[] {
  return Object.entries(agentDefinitions(config, warn)).map(([name, definition]) => ({
    name,
    definition,
    ...agentStatus(definition, config.env, config.locations.project),
  }));
}

/** Asks a person which of some installed agents is to do a run's work. It gives the name, if they choose one. */
export type AgentOffer = (agents: readonly KnownAgent[]) => Promise<string | undefined>;

/**
 * What a run does when no model is set up: it offers the agents that are installed. None is taken unasked, since
 * that would spend somebody's plan.
 */
export async function offerAgents(config: Config, error: unknown, offer?: AgentOffer): Promise<ModelReference> {
  if (!(error instanceof NoModelError)) throw error;
  const agents = knownAgents(config);
  const installed = agents.filter(({ program }) => program !== undefined);
  const chosen = installed.length > 0 ? await offer?.(installed) : undefined;
  if (chosen !== undefined) return { model: `agent:${chosen}` };

  const flags = installed.map(({ name }) => `--agent ${name}`).join(" or ");
  const remedy = flags
    ? `give ${flags}, which you have installed`
    : "use Claude Code, Codex, Gemini CLI or opencode, with --agent";
  const [first, ...choices] = error.message.split("\n");
  if (choices.length === 0) throw flags ? new NoModelError(`${first} Or ${remedy}.`) : error;
  throw new NoModelError([first, `  your own agent  ${remedy}`, ...choices].join("\n"));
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

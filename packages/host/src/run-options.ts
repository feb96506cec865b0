import { type Config, readPrompts } from "@attractor/config";
import type { GoalOptions, RunOptions, RunServices } from "@attractor/pipeline";
import { agentSettings } from "./agent-settings.js";
import { chooseModel } from "./choose-model.js";
import { createClient } from "./create-client.js";
import { mcpServersOf } from "./mcp-servers.js";

/** What every sitting of a run takes from the settings anew: all that holds an address or a secret. */
export function runServices(config: Config, warn: (message: string) => void): RunServices {
  const client = createClient(config);
  return {
    client,
    env: config.env,
    mcpServers: mcpServersOf(config, warn),
    chooseModel: (provider) => chooseModel(config, client, provider),
  };
}

/** What a new run takes from the settings, and keeps when it is resumed. */
export function newRunOptions(config: Config): RunOptions {
  const { roles, limits, verification, memory } = config.settings;
  const { tiers, retries, threshold, votes, escalation_model: escalationModel } = verification;
  return {
    ...agentSettings(config),
    roles,
    prompts: readPrompts(config),
    verification: { tiers, retries, threshold, votes, escalationModel },
    memory: memory.enabled,
    memoryTokens: memory.tokens,
    defaultBounds: {
      maxCostUsd: limits.max_cost,
      maxTokensTotal: limits.max_tokens_total,
      maxVisits: limits.max_visits,
      maxDurationMs: limits.max_duration,
    },
  };
}

/** What a new run that begins with a goal takes from the settings. */
export function newGoalOptions(config: Config): GoalOptions {
  const { max_replans: maxReplans, subtask_timeout: subtaskTimeoutMs } = config.settings.planning;
  return { ...newRunOptions(config), maxReplans, subtaskTimeoutMs };
}

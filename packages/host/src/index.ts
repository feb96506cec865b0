export { agentSettings, commandVariables } from "./agent-settings.js";
export { askProvider, checkProviders } from "./check-providers.js";
export { chooseModel } from "./choose-model.js";
export { createClient } from "./create-client.js";
export { findModels, mentions, usableModelNames } from "./find-models.js";
export { mcpServersOf } from "./mcp-servers.js";
export { openSession, type SessionPlace, takesSnapshots } from "./open-session.js";
export { givenOptions, newGoalOptions, newRunOptions, runServices } from "./run-options.js";
export {
  changedFlags,
  type KeptFlags,
  type ModelFlags,
  newSessionFlags,
  resumedFlags,
  type SettledFlags,
} from "./session-flags.js";
export { temporalOptions } from "./temporal-options.js";

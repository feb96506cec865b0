export { agentSettings, commandVariables, mcpServersOf } from "./agent-settings.js";
export { chooseModel } from "./choose-model.js";
export { createClient } from "./client.js";
export { checkProviders, findModels, mentions, queryProvider, usableModelNames } from "./list-models.js";
export { givenOptions, newRunOptions, runServices } from "./run-options.js";
export {
  changedFlags,
  type ModelFlags,
  newSessionFlags,
  openSession,
  type ResolvedFlags,
  resumedFlags,
  type SessionSetup,
  type StoredFlags,
  takesSnapshots,
} from "./sessions.js";
export { temporalOptions } from "./temporal-options.js";

export { type Config, SettingsError } from "./config.js";
export { describeSettings, describeWaiting, type ShownSetting, settingsUnder } from "./describe-config.js";
export { examine } from "./first-steps/examine.js";
export { starterPipeline } from "./first-steps/starter-pipeline.js";
export { findTestCommand } from "./first-steps/test-command.js";
export { type ConfigSources, loadConfig } from "./loading/load-config.js";
export { checkProviders } from "./models/check-providers.js";
export { createClient } from "./models/create-client.js";
export { findModels, mentions, usableModelNames } from "./models/find-models.js";
export { isVacantRole } from "./models/vacant-role.js";
export { findPlaces } from "./project/places.js";
export { promptFiles } from "./project/prompt-files.js";
export { distrustProject, extensionFolders, saveAllowRules, trustProject } from "./project/trust.js";
export type { Settings } from "./sections/index.js";
export {
  changedFlags,
  type KeptFlags,
  type ModelFlags,
  newSessionFlags,
  resumedFlags,
  type SettledFlags,
} from "./sessions/kept-flags.js";
export { openSession, type SessionPlace } from "./sessions/open-session.js";
export { type AgentSettings, agentSettings, commandVariables } from "./wiring/agent-settings.js";
export { logRunEvent } from "./wiring/log-events.js";
export { type Log, openLog } from "./wiring/log-file.js";
export { mcpServersOf } from "./wiring/mcp-servers.js";
export { newGoalOptions, newRunOptions, runServices } from "./wiring/run-options.js";
export { temporalOptions } from "./wiring/temporal-options.js";

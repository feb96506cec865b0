export { findingText } from "./finding-text.js";
export { settingLines } from "./setting-lines.js";
export { memoryTable, modelsTable, runsTable, sessionsTable } from "./tables.js";

export { findingText, settingLines } from "./setup.js";
export { memoryTable, modelsTable, runsTable, sessionsTable } from "./tables.js";

export type { SessionHost } from "./chat/session-host.js";
export { runInteractive } from "./interactive/run-interactive.js";

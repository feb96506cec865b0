export { runInteractive } from "./chat/run-interactive.js";
export type { SessionHost } from "./chat/session-host.js";

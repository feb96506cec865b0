export { type InteractiveOptions, runInteractive } from "./chat/run-interactive.js";
export type { Choices, OpenRequest, SessionHost } from "./chat/session-host.js";
export type { Theme } from "./render/canvas.js";
export type { Terminal } from "./terminal/keyboard.js";

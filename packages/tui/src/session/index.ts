export { sessionProgress } from "./session-progress.js";

export { watchRuns } from "./watch-runs.js";

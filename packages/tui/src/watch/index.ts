export { type WatchOptions, watchRuns } from "./watch-runs.js";

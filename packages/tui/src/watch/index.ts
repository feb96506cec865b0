export { type WatchOptions, watchRuns } from "./watch-runs.js";
export type { ListedRun, WatchedService } from "./watched-service.js";

export { connectTemporal } from "./client/temporal-runs.js";
export type * from "./options.js";
export { startWorker } from "./worker/start-worker.js";

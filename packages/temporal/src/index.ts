export { connectTemporal } from "./client/connect-temporal.js";
export type * from "./options.js";
export { startWorker } from "./worker/start-worker.js";

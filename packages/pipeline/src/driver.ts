// What a driver needs to run a pipeline's stages on other machines, with the handlers of a local run.
export { planResume, planRun, type RunPlan } from "./driver/plan-run.js";
export { type Attempted, type ReplicaOptions, RunReplica } from "./driver/run-replica.js";
export { type RunRecord, runFormat } from "./journal/records.js";
export type { RunSettings } from "./journal/settings.js";
export { secretValues, withoutSecrets } from "./memory/secrets.js";

// What a driver needs to run a pipeline's stages on other machines, with the handlers of a local run.

export { type RunRecord, runFormat } from "./record/records.js";
export type { RunSettings } from "./record/settings.js";
export { planResume, planRun, type RunPlan } from "./runs/remote/plan-run.js";
export { type Attempted, type ReplicaOptions, RunReplica } from "./runs/remote/run-replica.js";
export { secretValues, withoutSecrets } from "./stages/memory/secrets.js";

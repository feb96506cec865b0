// What Attractor's own packages of the same version share. It is no part of the API, and may change in any release.
export { describeEdge } from "./check/rules/dead-edge.js";
export { goalPipeline } from "./goal/goal-pipeline.js";
export { childPipelinesOf } from "./graph/child-pipelines.js";
export { parseDuration } from "./graph/duration.js";
export { declaredVariables } from "./graph/variables.js";
export { pauseRun } from "./inspect/control-run.js";
export { RunEventReader } from "./inspect/event-reader.js";
export { RunReader } from "./inspect/read-run.js";
export { describeOption } from "./interview/match-answer.js";
export { rootOf } from "./journal/find-run.js";
export { isFinal } from "./journal/records.js";
export { startingFolder } from "./journal/settings.js";
export { promptProblems } from "./prompts/prompts.js";
export { checkInputs } from "./ready-made/check-inputs.js";
export { isWorkspaceInUse } from "./run/claims.js";
export { queueRun, requeueRun } from "./run/queue-run.js";
export { scenarioPaths } from "./scenarios/scenario-file.js";
export { messageOf } from "./text/message-of.js";

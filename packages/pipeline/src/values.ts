// How a pipeline reads files, times, names, roles, prompts and projects, for a host that reads its own alike.
// It loads no engine.

export { defaultPlanning } from "./goal/stage-types.js";
export { decodeText } from "./graph/decode-text.js";
export { parseDuration } from "./graph/duration.js";
export { modelRoles } from "./graph/model-roles.js";
export { createSuggester } from "./lint/suggest.js";
export { promptProblems, shippedPrompts } from "./prompts/prompts.js";
export { defaultVerification, MOST_VOTES, verificationTiers } from "./verification/settings.js";
export { projectOf } from "./workspace/project.js";

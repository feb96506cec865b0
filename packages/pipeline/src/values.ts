// A run's options, and how a pipeline reads files, times, names, roles, prompts and projects, for a host that reads
// its own alike. It loads no engine.

export { MOST_VOTES } from "./language/graph/attributes.js";
export { modelRoles } from "./language/graph/model-roles.js";
export { decodeText } from "./language/text/decode-text.js";
export { durationText, parseDuration } from "./language/text/duration.js";
export { createSuggester } from "./language/text/suggest.js";
export {
  boundOptions,
  lowers,
  type OptionType,
  type OptionValue,
  type RunOption,
  type RunOptionTable,
  runOptionList,
} from "./record/options.js";
export { defaultVerification, verificationTiers } from "./record/verification.js";
export { promptProblems } from "./stages/prompts/prompts.js";
export { projectOf } from "./workspace/project.js";

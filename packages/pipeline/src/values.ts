// A run's options, and how a pipeline reads files, times, names, roles and projects, for a host that reads
// its own alike. Every session loads all of this at its start, so it must import no parser, prompt or engine.

export { BUILT_IN_AGENT, modelRoles } from "./language/graph/model-roles.js";
export { decodeText } from "./language/text/decode-text.js";
export { durationText, parseDuration } from "./language/text/duration.js";
export { MOST_VOTES } from "./language/text/limits.js";
export { createSuggester } from "./language/text/suggest.js";
export {
  boundOptions,
  lowers,
  type OptionType,
  type OptionValue,
  type RunOption,
  type RunOptionTable,
  runOptionList,
  runOptions,
} from "./record/options.js";
export { defaultVerification, verificationTiers } from "./record/verification.js";
export { projectOf } from "./workspace/project.js";

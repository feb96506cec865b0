// Reading and rewriting bash, for Attractor's own packages. It is an entry of its own because the parser is large.
export type { SyntaxNode } from "unbash";
export { optionsSetBy, type Strictness, strictnessOf } from "./failure-handling.js";
export { MAX_NESTED_SCRIPTS, type VariableUse, variablesRead } from "./script-variables.js";
export { stoppedAt, withoutNotes } from "./strict-runtime.js";
export { spelledOut, strictScript } from "./strict-script.js";
export { argumentsIn, descendants, isNegated, nestedScript, parseScript, programIn } from "./syntax.js";

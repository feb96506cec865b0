export { checkRemark, closingRemarks } from "./remarks.js";
export { sessionProgress } from "./session-progress.js";
export { type Verdict, verdictOnGoal, verdictOnTurn } from "./verdict.js";

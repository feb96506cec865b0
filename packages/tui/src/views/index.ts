export { paintedDiff } from "../text/paint.js";
export { checkLines, printDiagnostics, replayText, suiteLines } from "./analysis-text.js";
export { eventLine, itemOfEvent } from "./event-lines.js";
export { liveView, type ProgressView, plainView } from "./progress-view.js";
export { inputLines, readyMadeText } from "./ready-made-text.js";
export { itemReport, itemTable, statusReport } from "./status-report.js";
export { runReference, summary } from "./summary.js";
export { terminalPerson } from "./terminal-person.js";

export { eventLine, type LineOptions } from "./event-lines.js";
export { runReference } from "./next-steps.js";
export { printDiagnostics } from "./print-diagnostics.js";
export { liveView, type ProgressView, plainView } from "./progress-view.js";
export { statusReport } from "./status-report.js";
export { type SummaryOptions, summary } from "./summary.js";

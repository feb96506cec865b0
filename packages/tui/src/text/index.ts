export { formatCost, formatDuration, formatSpend, formatTable, formatTime, shellWord, shorten } from "./figures.js";
export { harmless, harmlessLine, harmlessOutput } from "./harmless.js";
export { type Paint, painterFor, type Style } from "./paint.js";

export { counted, formatTable, formatTime, shellWord } from "./format.js";
export { harmless, harmlessLine, harmlessOutput } from "./harmless.js";
export { painterFor, type Style } from "./paint.js";

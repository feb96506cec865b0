export { formatTable, formatTime, shellWord } from "./figures.js";
export { harmless, harmlessLine, harmlessOutput } from "./harmless.js";
export { painterFor, type Style } from "./paint.js";

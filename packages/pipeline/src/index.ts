export type * from "./graph/pipeline.js";

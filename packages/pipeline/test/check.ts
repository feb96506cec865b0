import { type PrepareOptions, preparePipeline, validateOrThrow } from "../src/language/prepare-pipeline.js";

/** Statements in a digraph that has `start` and `exit`. They begin on line 2. */
export const withEnds = (body: string): string => `digraph T { start [shape=Mdiamond] exit [shape=Msquare]\n${body}\n}`;

export const diagnosticsOf = (body: string, options?: PrepareOptions) =>
  preparePipeline(withEnds(body), options).diagnostics;

/** The node `a`, with these attributes, in a pipeline of one stage. */
export function nodeWith(attributes: string, before = "", options?: PrepareOptions) {
  const node = validateOrThrow(withEnds(`${before}\na [${attributes}]\nstart -> a -> exit`), options).nodes.get("a");
  if (!node) throw new Error("The node is missing.");
  return node;
}

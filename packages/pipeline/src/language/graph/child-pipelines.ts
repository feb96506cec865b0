import { parseSource } from "../dot/parse-source.js";
import type { PipelineSource } from "./pipeline.js";
import { readPipeline } from "./read-pipeline.js";

/** The files that a pipeline runs as children, each with the folder that it works in, relative to the workspace. */
export function childPipelinesOf(source: PipelineSource): { readonly file: string; readonly folder: string }[] {
  const parsed = parseSource(source);
  if (!parsed.ok) return [];
  const children = [...readPipeline(parsed.graph, {}).pipeline.nodes.values()].flatMap(({ manager }) =>
    manager.childFile === undefined ? [] : { file: manager.childFile, folder: manager.childWorkdir ?? "." },
  );
  return [...new Map(children.map((child) => [JSON.stringify(child), child])).values()];
}

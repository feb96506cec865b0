import { WORK_TYPE } from "../language/graph/node-kinds.js";
import type { Pipeline, PipelineNode, PipelineSource } from "../language/graph/pipeline.js";
import { own } from "../language/text/own.js";
import { prepareRun, prepareRunByHost } from "../record/prepare-run.js";
import { samplePlanNodes } from "../stages/goal/sample-plan.js";
import type { RunServices } from "./options.js";

/** Of each pipeline, the children that have been read, by their name and the variables that they are given. */
const readSoFar = new WeakMap<Pipeline, Map<string, Pipeline>>();

/** A pipeline's nodes, and those of its children at any depth. */
export function allNodes(
  host: RunServices,
  source: PipelineSource,
  pipeline: Pipeline,
  nodes: readonly PipelineNode[] = [...pipeline.nodes.values()],
  seen = new Set<PipelineSource>(),
): PipelineNode[] {
  return nodes.flatMap((node) => {
    if (node.type === WORK_TYPE) return [node, ...samplePlanNodes()];
    const child = childAt(node, source, pipeline);
    if (!child || seen.has(child.source)) return [node];
    seen.add(child.source);
    const inner = child.read.get(child.key) ?? prepareRun(child.source, child.settings, host).pipeline;
    child.read.set(child.key, inner);
    return [node, ...allNodes(host, child.source, inner, [...inner.nodes.values()], seen)];
  });
}

/** Has the host read a pipeline's children, which it may do on another thread, so that `allNodes` need not. */
export async function readChildren(
  host: RunServices,
  source: PipelineSource,
  pipeline: Pipeline,
  seen = new Set<PipelineSource>(),
): Promise<void> {
  for (const node of pipeline.nodes.values()) {
    const child = childAt(node, source, pipeline);
    if (!child || seen.has(child.source)) continue;
    const inner = child.read.get(child.key) ?? (await prepareRunByHost(child.source, child.settings, host)).pipeline;
    child.read.set(child.key, inner);
    await readChildren(host, child.source, inner, seen.add(child.source));
  }
}

function childAt({ type, manager }: PipelineNode, { children }: PipelineSource, pipeline: Pipeline) {
  const source = type === "stack.manager_loop" ? own(children, manager.childFile ?? "") : undefined;
  if (!source) return undefined;
  const read = readSoFar.get(pipeline) ?? new Map<string, Pipeline>();
  readSoFar.set(pipeline, read);
  const settings = { variables: { ...pipeline.variables, ...manager.childVariables }, simulate: true };
  return { source, settings, read, key: JSON.stringify([manager.childFile, manager.childVariables]) };
}

import { WORK_TYPE } from "../language/graph/node-kinds.js";
import type { Pipeline, PipelineNode, PipelineSource } from "../language/graph/pipeline.js";
import { own } from "../language/text/own.js";
import { prepareRun } from "../record/prepare-run.js";
import { samplePlanNodes } from "../stages/goal/sample-plan.js";
import type { RunServices } from "./options.js";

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
    const child = own(source.children, node.manager.childFile ?? "");
    if (!child || seen.has(child) || node.type !== "stack.manager_loop") return [node];
    seen.add(child);
    const variables = { ...pipeline.variables, ...node.manager.childVariables };
    const inner = prepareRun(child, { variables, simulate: true }, host).pipeline;
    return [node, ...allNodes(host, child, inner, [...inner.nodes.values()], seen)];
  });
}

import { type AgentTool, defineTool } from "@attractor/agent";
import * as z from "zod";
import { isStageStatus } from "../../engine/outcome.js";
import { modelMayReport, valuesTested } from "../../engine/routes.js";
import { routesOf } from "../../language/graph/edges.js";
import type { Pipeline, PipelineEdge, PipelineNode } from "../../language/graph/pipeline.js";

const parameters = z.looseObject({
  outcome: z.string().describe("success, fail or retry; or a word that a route names."),
  preferred_label: z.string().optional().describe("The label of the route to take, if the routes have labels."),
  notes: z
    .string()
    .optional()
    .describe("What you found or did. After a failure: what is wrong. The next stage reads this."),
  context_updates: z.record(z.string(), z.unknown()).optional().describe("Values for conditions and later stages."),
});

const UNFINISHED = ["partial_success", "skipped"] as const;

const PURPOSE =
  "Ends this stage and reports how it went. Call it once, when your work is finished. Report success only for what " +
  "you have checked; an honest fail is more useful than a hopeful success.";

/** The tool by which a model gives its verdict. */
export function reportOutcomeTool(routes: string): AgentTool {
  return defineTool({
    name: "report_outcome",
    description: routes === "" ? PURPOSE : `${PURPOSE}\n\n${routes}`,
    parameters,
    risk: "none",
    endsTurn: true,
    execute: () => "The outcome is recorded.",
  });
}

/** Where each verdict leads, for the model that has to give one. */
export function describeRoutes(pipeline: Pipeline, node: PipelineNode): string {
  const routes = routesOf(pipeline, node);
  const others = new Set([
    ...UNFINISHED.filter((status) => modelMayReport(pipeline, node, status)),
    ...routes.flatMap((edge) => valuesTested(edge, "outcome")).filter((word) => !isStageStatus(word)),
  ]);
  const words = others.size > 0 ? [`Besides success, fail and retry, you may report: ${[...others].join(", ")}.`] : [];
  return ["The routes from this stage:", ...routes.map(describeRoute), ...words].join("\n");
}

function describeRoute({ from, to, label, conditionText }: PipelineEdge): string {
  if (conditionText !== "") return `- ${from} -> ${to} when ${conditionText}`;
  return label === ""
    ? `- ${from} -> ${to} by default`
    : `- ${from} -> ${to} when you report success with preferred_label "${label}"`;
}

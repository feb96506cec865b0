import { clip } from "@attractor/agent/internal";
import { asText } from "../../engine/context.js";
import { isFailure, reasonOf } from "../../engine/outcome.js";
import type { Fidelity } from "../../language/graph/attribute-types.js";
import type { Footprint } from "../../record/trails.js";
import { protectionSection } from "../../workspace/protect-entries.js";
import { branchReports, describeBranches } from "../branch-reports.js";
import { personSection } from "../interview/gate-comments.js";
import type { StageView } from "../stage-view.js";
import { outputEnds } from "../text/output-ends.js";
import { checksSection } from "../verification/messages.js";
import { preamble } from "./preamble.js";

const FAILURE_TAIL_LENGTH = 4000;

/** The first message of an LLM stage: what it must know, then its task, then how to report. */
export function stagePrompt(stage: StageView, fidelity: Fidelity, reporting: string): string {
  const { node, pipeline, order, trails } = stage;
  const failed = isFailure(order.arrival.outcome.status);
  const joined = order.arrival.branches !== undefined;
  const person = personSection(stage);
  // What has a section of its own below is left out of the summary.
  const told = ({ node: id }: Footprint): boolean =>
    (failed && id === order.arrival.origin) ||
    person.gates.has(id) ||
    (joined && pipeline.nodes.get(id)?.type === "parallel");
  const trail = trails.of(order.cursor);
  const heading = `You are carrying out the stage "${node.id}" of the pipeline run ${stage.runId}.`;
  return [
    pipeline.goal ? `${heading}\nThe pipeline's goal: ${pipeline.goal}` : heading,
    fidelity === "full" ? "" : preamble(fidelity, trail, stage.context, told),
    joined ? `## Results of the parallel branches\n${describeBranches(branchReports(stage.context))}` : "",
    failed
      ? failureSection(`The stage ${order.arrival.origin} failed`, reasonOf(order.arrival.outcome), stage.previous)
      : "",
    retrySection(stage),
    person.text,
    `## Your task\n${stage.task}`,
    node.llm.tools && !node.llm.readOnly ? protectionSection(stage.protect) : "",
    checksSection(stage),
    reporting,
  ]
    .filter(Boolean)
    .join("\n\n");
}

function failureSection(title: string, reason: string, footprint: Footprint | undefined): string {
  const stderr = asText(footprint?.outcome.contextUpdates?.["tool.stderr"]);
  const tails = outputEnds(footprint?.output ?? "", stderr, FAILURE_TAIL_LENGTH);
  return [`## ${title}\nReason: ${clip(reason, FAILURE_TAIL_LENGTH)}`, ...tails].join("\n");
}

function retrySection({ trails, node, order }: StageView): string {
  const earlier = order.attempt > 1 ? trails.latest(node.id, order.cursor) : undefined;
  if (!earlier) return "";
  return failureSection(
    `This is attempt ${order.attempt}. The one before failed`,
    reasonOf(earlier.outcome),
    undefined,
  );
}

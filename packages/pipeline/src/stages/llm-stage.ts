import { headOf } from "@attractor/agent/internal";
import { isListKey } from "../language/graph/for-each.js";
import type { PipelineNode } from "../language/graph/pipeline.js";
import type { Finished, StageResult } from "./context/handler.js";
import type { StageContext } from "./context/stage-context.js";
import { openWorker } from "./model/worker.js";
import { runVerified } from "./verification/verified-stage.js";

const LAST_RESPONSE_LENGTH = 200;

/** Gives a node's prompt to a model, and gets its verdict. If the node names checks, the work must pass them too. */
export async function runLlmStage(stage: StageContext): Promise<StageResult> {
  const { node } = stage;
  const result = await (node.verification ? runVerified(stage, node.verification) : workOnce(stage));
  if (result.status === "paused") return result;
  stage.files.write("response.md", result.output ?? "");
  const whole = isListKey(stage.pipeline, "last_response") && { last_response: result.output ?? "" };
  return withResponse(node, { ...result, contextUpdates: { ...whole, ...result.contextUpdates } });
}

async function workOnce(stage: StageContext): Promise<StageResult> {
  const worker = await openWorker(stage);
  return (await worker.work(1).finally(worker.close)).result;
}

/** Adds what a model's reply leaves for later stages. */
export function withResponse(node: PipelineNode, result: Finished): Finished {
  const output = result.output ?? "";
  const contextUpdates = {
    last_stage: node.id,
    last_response: headOf(output, LAST_RESPONSE_LENGTH),
    ...result.contextUpdates,
  };
  return { ...result, output, contextUpdates };
}

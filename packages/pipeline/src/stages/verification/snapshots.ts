import { SnapshotError } from "@attractor/agent";
import type { Pipeline } from "../../language/graph/pipeline.js";
import type { StageContext } from "../context/stage-context.js";

// A gate that passes by itself takes snapshots of its own, so it works where the run's history is off.

/** The workspace as it was checked in a round, if a gate has use for it. */
export async function evidenceSnapshot(stage: StageContext, round: number): Promise<string | undefined> {
  return hasSelfPassingGate(stage.pipeline) ? stage.remember(`checked:${round}`, () => snapshotFor(stage)) : undefined;
}

/** A snapshot for a gate, which without one just asks. */
export function snapshotFor(stage: StageContext): Promise<string | undefined> {
  return stage.workingCopy.snapshot().catch((error: unknown) => {
    if (!(error instanceof SnapshotError)) throw error;
    stage.warn(`No gate can pass by itself without a snapshot of the workspace: ${error.message}`);
    return undefined;
  });
}

const selfPassing = new WeakMap<Pipeline, boolean>();

function hasSelfPassingGate(pipeline: Pipeline): boolean {
  const has = selfPassing.get(pipeline) ?? [...pipeline.nodes.values()].some(({ gate }) => gate.autoApproveConfidence);
  selfPassing.set(pipeline, has);
  return has;
}

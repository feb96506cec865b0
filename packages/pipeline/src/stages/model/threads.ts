import { isSecondTry } from "../../engine/queue.js";
import type { Fidelity } from "../../language/graph/attribute-types.js";
import type { Pipeline } from "../../language/graph/pipeline.js";
import { shortHash } from "../../workspace/run-folder/files.js";
import type { StageView } from "../context/stage-view.js";

/** The session in which a stage speaks, and how much it must be told of what came before. */
export interface Thread {
  readonly sessionId: string;
  readonly fidelity: Fidelity;
}

export function threadOf(stage: StageView, hasBegun: (sessionId: string) => boolean): Thread {
  const { runId, trails, node, order, pipeline } = stage;
  const edge = pipeline.edges[order.arrival.edge ?? -1];
  const fidelity = edge?.fidelity ?? node.llm.fidelity ?? "compact";
  const ownSession = `${runId}.${order.serial}`;
  if (fidelity !== "full") return { sessionId: ownSession, fidelity };

  // Branches run at the same time, so each has threads of its own.
  const name = node.llm.threadId ?? edge?.threadId ?? node.llm.defaultThreadId;
  const key = [order.cursor, order.restarts, name, ...(isSecondTry(order) ? ["again"] : [])];
  const named = name && `${runId}.thread-${shortHash(JSON.stringify(key))}`;
  const latest = trails.of(order.cursor).recent.findLast(({ sessionId }) => sessionId !== undefined);
  const sessionId = named || (latest?.cursor === order.cursor && latest.sessionId) || ownSession;
  // A thread that is only now beginning has no history to stand in for a summary.
  return { sessionId, fidelity: hasBegun(sessionId) ? "full" : "compact" };
}

const sharing = new WeakMap<Pipeline, boolean>();

/** Whether any session of this pipeline may serve more than one stage. */
export function sharesSessions(pipeline: Pipeline): boolean {
  const shares =
    sharing.get(pipeline) ??
    [...pipeline.edges, ...[...pipeline.nodes.values()].map(({ llm }) => llm)].some(
      ({ fidelity }) => fidelity === "full",
    );
  sharing.set(pipeline, shares);
  return shares;
}

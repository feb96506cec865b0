import type { Session, SessionEvent } from "@attractor/agent";
import type { Pending } from "../../record/inbox.js";
import type { ActiveStage } from "../active-stage.js";

/**
 * Hands the run's steering messages to a stage's session. A message leaves the inbox only once a model's history has
 * it, so one that comes too late for this stage goes to the next.
 */
export function relaySteering(
  { run, node }: ActiveStage,
  session: Session,
): { observe(event: SessionEvent): void; stop(): void } {
  const handed = new Set<number>();
  const queued: Pending<"steer">[] = [];
  const unheard = session.withdrawSteering();
  const stop = run.inbox.watch(() => {
    for (const message of run.inbox.pending("steer")) {
      const forUs = (message.node ?? node.id) === node.id && (message.runId ?? run.id) === run.id;
      if (!forUs || handed.has(message.id)) continue;
      handed.add(message.id);
      queued.push(message);
      session.steer(message.text);
    }
  }, run.abandon);
  // What a resumed session had not heard is still in the inbox, unless another agent has heard it.
  for (const text of unheard) if (!queued.some((message) => message.text === text)) session.steer(text);
  return {
    observe(event) {
      if (event.type !== "steering_injected" || event.spawnedBy || event.text !== queued[0]?.text) return;
      run.remark({ type: "steered", node: node.id, text: event.text }, queued.shift()?.id);
    },
    stop,
  };
}

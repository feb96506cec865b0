import { tailOf } from "@attractor/agent/internal";
import type { StageContext } from "../context/stage-context.js";

const LIVE_INTERVAL_MS = 100;
const LIVE_LENGTH = 2000;

/** Samples a command's output for live views. The whole of it is in the logs. */
export function liveOutput(stage: StageContext): (stream: string, text: string) => void {
  let sentAt = Number.NEGATIVE_INFINITY;
  return (_stream, text) => {
    if (performance.now() - sentAt < LIVE_INTERVAL_MS) return;
    sentAt = performance.now();
    stage.showOutput(tailOf(text, LIVE_LENGTH));
  };
}

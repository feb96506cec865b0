import { describeToolCall, type SessionEvent } from "@attractor/agent";
import type { RunEvent, StageRef } from "@attractor/pipeline";
import { TIER_NAMES } from "./stage-text.js";

/** A stage that is under way, and what it is doing. */
export interface RunningStage {
  readonly ref: StageRef;
  readonly since: number;
  /** How many child pipelines deep it is. */
  readonly depth: number;
  costUsd: number;
  activity: string;
}

/** Folds an event into the stages that are under way, which are keyed by their run and serial. */
export function trackStages(stages: Map<string, RunningStage>, event: RunEvent, depth = 0): void {
  if (event.type === "run_ended") stages.clear();
  if (!("serial" in event)) return;
  const key = `${event.runId} ${event.serial}`;
  const stage = stages.get(key);
  switch (event.type) {
    case "stage_started":
      stages.set(key, { ref: event, since: event.timestamp, depth, costUsd: 0, activity: "" });
      break;
    case "stage_completed":
    case "stage_failed":
    case "stage_paused":
    case "stage_cancelled":
      for (const other of stages.keys()) {
        if (other === key || other.startsWith(`${event.runId}.child-${event.serial} `)) stages.delete(other);
      }
      break;
    case "verification_started":
      if (stage) stage.activity = `verifying: ${TIER_NAMES[event.tier]}`;
      break;
    case "command_output":
      if (stage)
        stage.activity =
          event.text
            .trimEnd()
            .split(/[\r\n]/)
            .at(-1) || stage.activity;
      break;
    case "agent":
      if (stage && event.event.type === "spend") stage.costUsd += event.event.spend.costUsd;
      if (stage) stage.activity = activityOf(event.event) ?? stage.activity;
      break;
    case "child":
      trackStages(stages, event.event, depth + 1);
      break;
  }
}

function activityOf(event: SessionEvent): string | undefined {
  switch (event.type) {
    case "request_start":
      return `asking ${event.model}`;
    case "reasoning_delta":
      return "thinking";
    case "assistant_text_start":
      return "writing";
    case "tool_call_start":
      return describeToolCall(event.name, event.arguments);
    case "retrying":
      return "waiting for the provider";
    case "compaction_start":
      return "summarising its history";
    default:
      return undefined;
  }
}

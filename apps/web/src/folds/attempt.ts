import type { RunEvent, StageRef, StageReport } from "@attractor/pipeline";
import type { Transcript } from "./transcript.js";

/** A stage that has asked a person something is `waiting`. */
export type AttemptStatus = StageReport["status"] | "waiting";

/** One attempt at a stage. Its times are on the run's own clock, which stands still while no process runs it. */
export interface Attempt extends StageRef {
  status: AttemptStatus;
  readonly from: number;
  to?: number;
  costUsd: number;
  model?: string;
  /** Why it failed or paused, or its notes. */
  detail?: string;
  /** What a tool node's command has printed while the page watched. */
  output: string;
  readonly transcript: Transcript;
  readonly decisions: Decision[];
  /** The branches that a parallel node has sent out. */
  readonly branches: Branch[];
  childId?: string;
  autoApproval?: EventOf<"gate_auto_approved">;
  readonly checks: Check[];
  verification?: StageReport["verification"];
  /** An answer that is empty means that nobody gave one in time. */
  question?: { readonly id: string; readonly text: string; readonly answer?: string };
}

export type EventOf<Type extends RunEvent["type"]> = Extract<RunEvent, { type: Type }>;

/** A step of verification: a tier that is being checked or has been, or the work's being sent back. */
export type Check = EventOf<"verification_started" | "verification_checked" | "verification_retrying">;

/** An edge that was taken, and why. */
export interface Decision {
  /** The attempt after which it was taken. */
  readonly serial: number;
  readonly from: string;
  readonly to: string;
  readonly explanation: string;
}

/** The attempts that one cursor made, in order. The main line of a run is a branch too. */
export interface Branch {
  readonly name: string;
  readonly attempts: Attempt[];
}

export function isActive(status: AttemptStatus): boolean {
  return status === "running" || status === "waiting";
}

/** A stage's name, with its visit and attempt if they are not the first. */
export function attemptName({ node, visit, attempt }: StageRef): string {
  return [node, visit > 1 && `#${visit}`, attempt > 1 && `(try ${attempt})`].filter(Boolean).join(" ");
}

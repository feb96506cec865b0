import type { RunStatus } from "@attractor/pipeline";

export function isFinal(status: RunStatus): boolean {
  return status === "success" || status === "fail";
}

export function isUnderWay(status: RunStatus): boolean {
  return status === "running" || status === "queued";
}

/** A child run's id is its parent's, a dot, and more. */
export function rootOf(runId: string): string {
  return runId.replace(/\..*/, "");
}

export function parentOf(runId: string): string | undefined {
  return /^(.*)\./.exec(runId)?.[1];
}

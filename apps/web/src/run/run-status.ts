import type { RunStatus } from "@attractor/pipeline";

export function isFinal(status: RunStatus): boolean {
  return status === "success" || status === "fail";
}

export function isUnderWay(status: RunStatus): boolean {
  return status === "running" || status === "queued";
}

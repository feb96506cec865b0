import type { Ending } from "../../engine/protocol.js";

/** How a run ends, as a clause. */
export function describeEnding(ending: Ending): string {
  if (ending.status === "success") return "the run succeeds";
  if (ending.status === "fail") return `the run fails: ${ending.reason}`;
  return `the run pauses: ${ending.pauses.map(({ reason }) => reason).join("; ")}`;
}

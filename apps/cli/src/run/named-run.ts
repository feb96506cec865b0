import { homedir } from "node:os";
import { latestRun } from "@attractor/pipeline/internal";
import type { Store } from "@attractor/store";
import { UsageError } from "../terminal/errors.js";
import { note } from "../terminal/print.js";

/** What a command does with a run. To `attend` is to resume, answer, steer or cancel it. */
type Use = "read" | "change" | "attend";

/** The run that an argument names. `last` is this project's: another's is only read, and is named. */
export function namedRun(store: Store, reference: string, use: Use = "read"): string {
  if (reference !== "last") return reference;
  const run = latestRun(store, { folder: ".", userHome: homedir(), skipEndedSimulations: use === "attend" });
  if (!run?.isElsewhere) return run?.runId ?? reference;
  const where = `No run has worked in this project. The newest is ${run.runId}, in ${run.cwd}.`;
  if (use !== "read") throw new UsageError(`${where} Give its id if you mean that one.`);
  note("dim", where);
  return run.runId;
}

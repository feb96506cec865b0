import { inspect } from "node:util";
import { CommanderError } from "commander";
import { printError } from "./print.js";

/** Nothing was started, for a reason that the user can mend. The message says what it is and what to do. */
export class UsageError extends Error {
  override readonly name = "UsageError";
}

/** What the process's exit status means. Scripts rely on these. */
export const ExitStatus = {
  success: 0,
  failed: 1,
  /** Bad usage, an invalid pipeline, a missing key, a run that has an owner. */
  notStarted: 2,
  paused: 3,
  /** By Ctrl-C. The work can be resumed. */
  interrupted: 130,
} as const;

/** Errors that mean that nothing was started. They go by name, since importing them would load every package. */
const REFUSALS = new Set([
  "UsageError",
  "SettingsError",
  "UnreadablePipelineError",
  "InvalidPipelineError",
  "ConfigurationError",
  "StoreError",
  "RunError",
  "ServiceError",
  "ScenarioError",
  "UnknownSessionError",
  "SandboxError",
  "DrawingError",
]);

/** Prints an error that ended a command, and gives the exit status for it. */
export function reportError(error: unknown, { debug }: { debug: boolean }): number {
  // Commander has already printed its own errors, and "fails" with status 0 after --help and --version.
  if (error instanceof CommanderError) return error.exitCode === 0 ? ExitStatus.success : ExitStatus.notStarted;

  const { name, message } = error instanceof Error ? error : new Error(String(error));
  const isRefusal = REFUSALS.has(name);
  // The message of an invalid pipeline is its diagnostics, which start with their place.
  printError(name === "InvalidPipelineError" ? message : `error: ${message}`);
  if (debug) printError(inspect(error));
  else if (!isRefusal) printError("Add --debug to see where this came from.");
  return isRefusal ? ExitStatus.notStarted : ExitStatus.failed;
}

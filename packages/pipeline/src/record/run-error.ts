/** Why a run could not be started, found or changed. */
export type RunErrorCode = "not_ready" | "not_found" | "in_use" | "diverged" | "conflict";

/** A refusal made before anything ran. Its message says what to do next. */
export class RunError extends Error {
  override readonly name = "RunError";
  readonly code: RunErrorCode;

  constructor(code: RunErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }

  /** By name, since the command and the optional Temporal package each have their own copy of this class. */
  static override [Symbol.hasInstance](value: unknown): value is RunError {
    return value instanceof Error && value.name === "RunError";
  }
}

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
}

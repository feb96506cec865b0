/** Nothing was started, for a reason that the user can mend. The message says what it is and what to do. */
export class UsageError extends Error {
  override readonly name = "UsageError";
}

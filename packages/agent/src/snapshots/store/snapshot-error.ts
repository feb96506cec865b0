import { codeOf, messageOf } from "../../environment/system-error.js";
import { GitError } from "../../git/git.js";

/** A snapshot could not be taken, found or restored. */
export class SnapshotError extends Error {
  override readonly name = "SnapshotError";
  /** With `disk_full`, every file is whole, and the same call may be made again once there is room. */
  readonly code: "disk_full" | "failed";

  constructor(message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = isDiskFull(options?.cause) ? "disk_full" : "failed";
  }
}

/** For `catch`: says what a failure of git or of the disk stopped. Any other error is thrown as it is. */
export function failedTo(action: string): (cause: unknown) => never {
  return (cause) => {
    if (cause instanceof SnapshotError || !(cause instanceof GitError || codeOf(cause))) throw cause;
    throw new SnapshotError(`Cannot ${action}: ${messageOf(cause)}`, { cause });
  };
}

function isDiskFull(error: unknown): boolean {
  if (error instanceof GitError) return /No space left|quota exceeded|out of diskspace/i.test(error.message);
  return codeOf(error) === "ENOSPC" || codeOf(error) === "EDQUOT";
}

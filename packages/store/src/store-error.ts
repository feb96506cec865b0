/** Why the store could not do what was asked. */
type StoreErrorCode = "owned" | "ambiguous" | "exists" | "newer_format" | "damaged" | "unwritable";

/** A failure of the store, with a message that says what to do next. */
export class StoreError extends Error {
  override readonly name = "StoreError";
  readonly code: StoreErrorCode;

  constructor(code: StoreErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

const DAMAGED = /^SQLITE_(CORRUPT|NOTADB)/;
const UNWRITABLE =
  /^(SQLITE_(FULL|IOERR|READONLY|CANTOPEN|PERM|BUSY)|ENOSPC|EDQUOT|EFBIG|EACCES|EPERM|EROFS|ENOTDIR|EEXIST|EISDIR)/;

function errorCode(error: unknown): string {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : "";
}

/** Explains the failures that a user can mend, and returns any other unchanged. */
export function explain(error: unknown, path: string): unknown {
  if (!(error instanceof Error)) return error;
  const code = errorCode(error);
  if (DAMAGED.test(code)) {
    const remedy = "It was left as it is. Restore it from a backup, or move it away to start with an empty one.";
    return new StoreError("damaged", `The database ${path} is damaged (${error.message}). ${remedy}`, { cause: error });
  }
  if (UNWRITABLE.test(code)) {
    const remedy = "Free some disk space or mend the permissions, and try again. What was saved before is intact.";
    return new StoreError("unwritable", `Cannot write to ${path} (${error.message}). ${remedy}`, { cause: error });
  }
  return error;
}

/** Whether an explained error says that another connection holds the lock. */
export function isBusy(error: unknown): boolean {
  return error instanceof StoreError && errorCode(error.cause).startsWith("SQLITE_BUSY");
}

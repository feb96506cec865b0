import { SnapshotError } from "@attractor/agent";
import { StoreError } from "@attractor/store";

const NO_ROOM = /^(ENOSPC|EDQUOT|EFBIG|EROFS)$/;

/** Whether an error says that the disk, not the stage, is at fault. */
export function isStorageFailure(error: unknown): boolean {
  if (error instanceof StoreError) return error.code === "unwritable";
  if (error instanceof SnapshotError && error.code === "disk_full") return true;
  if (!(error instanceof Error)) return false;
  return (
    ("code" in error && NO_ROOM.test(String(error.code))) ||
    /No space left on device|Disk quota exceeded/i.test(error.message)
  );
}

/** Whether an error came from the file system, such as a run folder that may not be written. */
export function isFileError(error: unknown): boolean {
  return error instanceof Error && "syscall" in error && "path" in error;
}

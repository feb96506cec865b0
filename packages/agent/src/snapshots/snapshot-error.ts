/** A snapshot could not be taken, found or restored. */
export class SnapshotError extends Error {
  override readonly name = "SnapshotError";
}

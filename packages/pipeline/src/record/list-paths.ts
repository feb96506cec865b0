import { listSome } from "@attractor/agent/internal";

/** A list for a message, which stays short however many there are. */
export function listPaths(paths: readonly string[]): string {
  return listSome(paths, 10);
}

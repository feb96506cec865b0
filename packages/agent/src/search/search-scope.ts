/** Where a search looks. */
export interface SearchScope {
  /** The real path of a directory, or of one file. */
  path: string;
  /** Results below this folder are named relative to it. */
  workingDirectory: string;
  /** The PATH on which to look for ripgrep. */
  searchPath: string | undefined;
  /** Whether a real path may appear in the results. */
  isVisible(realPath: string): boolean;
  signal?: AbortSignal;
}

/** The same order on every machine, whatever its locale. */
export function byCodeUnit(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** Orders paths folder by folder, as a sorted walk meets them. */
export function inWalkOrder(paths: string[]): string[] {
  return paths
    .map((path) => path.replaceAll("/", "\0"))
    .sort()
    .map((key) => key.replaceAll("\0", "/"));
}

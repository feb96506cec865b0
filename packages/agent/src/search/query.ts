import type { GrepOptions } from "../environment/execution-environment.js";
import { headOf } from "../text/excerpt.js";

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

/** A search, as both engines are given it. They name files by their path from `folder`. */
export interface GrepQuery {
  pattern: string;
  caseInsensitive: boolean;
  outputMode: NonNullable<GrepOptions["outputMode"]>;
  /** Only a hint for skipping files early; `accepts` decides. */
  globFilter: string | undefined;
  /** Ends in a slash. */
  folder: string;
  /** The one file to search, if the search is not of the whole folder. */
  onlyFile: string | undefined;
  /** How many results are enough. */
  wanted: number;
  /** Whether a file is to be searched. */
  accepts(name: string): boolean;
}

export const MAX_LINE_CHARACTERS = 500;
export const CLIPPED_LINE = " [... line truncated]";

/** A matching line as it is reported: without its ending, and clipped if it is very long. */
export function reportedLine(line: string): string {
  const text = line.endsWith("\r") ? line.slice(0, -1) : line;
  if (text.length <= MAX_LINE_CHARACTERS) return text;
  return `${headOf(text, MAX_LINE_CHARACTERS)}${CLIPPED_LINE}`;
}

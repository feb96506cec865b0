import type { GrepOptions } from "../environment/execution-environment.js";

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

/** A matching line as it is reported: without its ending, and clipped if it is very long. */
export function reportedLine(line: string): string {
  const text = line.endsWith("\r") ? line.slice(0, -1) : line;
  if (text.length <= MAX_LINE_CHARACTERS) return text;
  return `${text.slice(0, MAX_LINE_CHARACTERS).replace(/[\ud800-\udbff]$/, "")} [... line truncated]`;
}

import * as z from "zod";
import type { GrepMatch } from "../environment/execution-environment.js";
import type { AgentTool } from "./agent-tool.js";
import { defineTool } from "./define-tool.js";

const MAX_RESULTS = 1000;

/** Searches the contents of files. */
export const grepTool: AgentTool = defineTool({
  name: "grep",
  description:
    "Search file contents with a regular expression, line by line. " +
    "Binary files and whatever .gitignore names are skipped, unless path points into it.",
  parameters: z.object({
    pattern: z.string().min(1).describe("A regular expression"),
    path: z.string().optional().describe("A file or directory (default: the working directory)"),
    glob_filter: z.string().optional().describe('Search only files that match, such as "*.py" or "src/**/*.{ts,tsx}"'),
    case_insensitive: z.boolean().optional(),
    output_mode: z.enum(["content", "files_with_matches", "count"]).optional().describe("Default: content"),
    max_results: z.int().min(1).optional().describe("Default: 100"),
  }),
  risk: "read",
  access: ({ path }) => ({ reads: [path || "."] }),
  async execute(search, { environment, signal, grant }) {
    const { matches, more } = await environment.grep(search.pattern, search.path || ".", {
      globFilter: search.glob_filter || undefined,
      caseInsensitive: search.case_insensitive,
      outputMode: search.output_mode,
      maxResults: search.max_results && Math.min(search.max_results, MAX_RESULTS),
      mayRead: grant?.mayRead,
      signal,
    });
    if (matches.length === 0) return "No matches found.";
    const lines = matches.map(describe);
    if (more) lines.push(`[These are the first ${matches.length} results. Narrow the search, or raise max_results.]`);
    return lines.join("\n");
  },
});

function describe({ path, line, text, count }: GrepMatch): string {
  return [path, line, text, count].filter((part) => part !== undefined).join(":");
}

import * as z from "zod";
import type { AgentTool } from "./agent-tool.js";
import { defineTool } from "./define-tool.js";

/** Finds files by name. */
export const globTool: AgentTool = defineTool({
  name: "glob",
  description: "Find files by name, most recently changed first. Whatever .gitignore names is skipped.",
  parameters: z.object({
    pattern: z.string().min(1).describe('Such as "**/*.ts". A plain "*.ts" does not look into folders.'),
    path: z.string().optional().describe("The directory to start from (default: the working directory)"),
  }),
  risk: "read",
  access: ({ path }) => ({ reads: [path || "."] }),
  async execute({ pattern, path }, { environment, signal }) {
    const files = await environment.glob(pattern, path || ".", { signal });
    if (files.length > 0) return files.join("\n");
    return pattern.includes("/") ? "No files found." : `No files found. To look into folders, use "**/${pattern}".`;
  },
});

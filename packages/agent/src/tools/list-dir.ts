import * as z from "zod";
import type { DirEntry } from "../environment/execution-environment.js";
import type { AgentTool } from "./agent-tool.js";
import { defineTool } from "./define-tool.js";

const MAX_ENTRIES = 490;
const MAX_DEPTH = 32;

/** Lists a directory, or a tree. */
export const listDirTool: AgentTool = defineTool({
  name: "list_dir",
  description: "List a directory. Folders end in /, and files show their size. Ignored folders are not entered.",
  parameters: z.object({
    path: z.string().optional().describe("Default: the working directory"),
    depth: z.int().min(1).optional().describe("How many levels to list (default 1)"),
    recursive: z.boolean().optional().describe("List every level"),
  }),
  risk: "read",
  access: ({ path }) => ({ reads: [path || "."] }),
  async execute({ path, depth, recursive }, { environment, signal }) {
    const wanted = Math.min(depth ?? (recursive ? MAX_DEPTH : 1), MAX_DEPTH);
    let entries = await environment.listDirectory(path || ".", 1);
    // Whole upper levels tell more about a large tree than the first few of its deepest files.
    for (let level = 2; level <= wanted; level++) {
      signal.throwIfAborted();
      const deeper = await environment.listDirectory(path || ".", level);
      if (deeper.length === entries.length) break;
      if (deeper.length > MAX_ENTRIES) {
        return `${describe(entries)}\n[Level ${level} makes ${deeper.length} entries, too many to show. List a folder.]`;
      }
      entries = deeper;
    }
    return entries.length > 0 ? describe(entries) : "The directory is empty.";
  },
});

function describe(entries: DirEntry[]): string {
  const lines = entries.map(({ name, isDirectory, size }) => {
    if (isDirectory) return `${name}/`;
    return size === undefined ? name : `${name} (${size} bytes)`;
  });
  return lines.join("\n");
}

import * as z from "zod";
import { assertFresh, type FileState, loadFile, textToShow, versionOf } from "../environment/file-state.js";
import { encodeFile, replaceWhole } from "../text/file-encoding.js";
import type { AgentTool, AgentToolContext } from "./agent-tool.js";
import { defineTool } from "./define-tool.js";

/** Creates a file, or replaces all of one. */
export const writeFileTool: AgentTool = defineTool({
  name: "write_file",
  description:
    "Create a file, with any missing folders, or replace all of an existing one. " +
    "An existing file keeps its encoding, line endings and permissions.",
  parameters: z.object({
    file_path: z.string().min(1).describe("Absolute, or relative to the working directory"),
    content: z.string().describe("The whole content"),
  }),
  risk: "edit",
  access: ({ file_path }) => ({ writes: [file_path] }),
  preview: async ({ file_path, content }, context) => (await plan(file_path, content, context)).diff,
  async execute({ file_path, content }, context) {
    const { file, bytes, diff, remarks } = await plan(file_path, content, context);
    await context.environment.writeFile(file.realPath, bytes);
    return {
      output: [`Wrote ${bytes.length} bytes to ${file.name}.`, ...remarks].join(" "),
      diff,
      fileVersions: { [file.realPath]: versionOf(bytes) },
    };
  },
});

interface PlannedWrite {
  file: FileState;
  bytes: Uint8Array;
  diff: string;
  remarks: string[];
}

async function plan(path: string, content: string, context: AgentToolContext): Promise<PlannedWrite> {
  if (path.endsWith("/")) throw new Error(`${path} names a directory. Give the path of a file.`);
  const file = await loadFile(context.environment, path);
  assertFresh(file, context);
  const { text, encoding, remarks } = replaceWhole(file.content?.bytes, content);

  const { unifiedDiff } = await import("../text/unified-diff.js");
  const before = file.content && { path: file.name, text: textToShow(file.content.bytes) };
  const diff = unifiedDiff(before, { path: file.name, text });
  return { file, bytes: encodeFile({ text, encoding }, file.name), diff, remarks };
}

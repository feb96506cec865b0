import * as z from "zod";
import { type FileState, loadFile, textToEdit, versionsAfterEdit } from "../environment/file-state.js";
import { encodeFile } from "../text/file-encoding.js";
import type { AgentTool, AgentToolContext } from "./agent-tool.js";
import { defineTool } from "./define-tool.js";

const parameters = z.object({
  file_path: z.string().min(1).describe("Absolute, or relative to the working directory"),
  old_string: z.string().describe("The exact text to find, with its indentation and without line numbers"),
  new_string: z.string().describe("The text to put in its place"),
  replace_all: z.boolean().optional().describe("Replace every occurrence (default false)"),
});

/** Replaces a piece of text in a file, and keeps every other byte. */
export const editFileTool: AgentTool = defineTool({
  name: "edit_file",
  description:
    "Replace text in a file, and get the diff back. old_string must occur exactly once unless replace_all is set, " +
    "so include enough of the lines around it.",
  parameters,
  risk: "edit",
  access: ({ file_path }) => ({ writes: [file_path] }),
  preview: async (edit, context) => (await plan(edit, context)).diff,
  async execute(edit, context) {
    const { file, bytes, diff, summary } = await plan(edit, context);
    await context.environment.writeFile(file.realPath, bytes);
    // The summary comes last, as that is the end which truncation keeps.
    return { output: `${diff}\n${summary}`, diff, fileVersions: versionsAfterEdit(file, bytes, context) };
  },
});

interface PlannedEdit {
  file: FileState;
  bytes: Uint8Array;
  diff: string;
  summary: string;
}

async function plan(edit: z.output<typeof parameters>, context: AgentToolContext): Promise<PlannedEdit> {
  const [oldText, newText] = [edit.old_string.toWellFormed(), edit.new_string.toWellFormed()];
  if (oldText === "") throw new Error("old_string is empty. To create a file or replace all of it, use write_file.");
  if (oldText === newText) throw new Error("old_string and new_string are the same, so there is nothing to change.");
  const file = await loadFile(context.environment, edit.file_path);
  const { text, encoding } = textToEdit(file);

  const { replaceText } = await import("../text/replace-text.js");
  const result = replaceText(text, oldText, newText, edit.replace_all ?? false);
  if (result.status === "ambiguous") {
    throw new Error(
      `old_string is not unique: it occurs ${result.count} times in ${file.name} (lines ${result.lines.join(", ")}). ` +
        "Include more of the lines around it, or set replace_all.",
    );
  }
  if (result.status === "missing") {
    const hint = result.similarLine ? `Similar text starts at line ${result.similarLine}. ` : "";
    throw new Error(`old_string was not found in ${file.name}. ${hint}Read the file, and copy the text exactly.`);
  }

  const { unifiedDiff } = await import("../text/unified-diff.js");
  const loose = result.loose ? " The match was loose: punctuation, accents or trailing spaces differed." : "";
  return {
    file,
    bytes: encodeFile({ text: result.text, encoding }, file.name),
    diff: unifiedDiff({ path: file.name, text }, { path: file.name, text: result.text }),
    summary: `Made ${result.count} replacement${result.count === 1 ? "" : "s"} in ${file.name}.${loose}`,
  };
}

import * as z from "zod";
import { messageOf } from "../environment/system-error.js";
import type { AgentTool, AgentToolContext, ToolOutput } from "./agent-tool.js";
import { defineTool } from "./define-tool.js";
import { readNumbered } from "./read-file.js";
import { truncateOutput } from "./truncation.js";

const MAX_FILES = 100;
const MAX_FILE_CHARACTERS = 40_000;
/** Low enough that the tool's own limit never cuts a whole file out of the middle. */
const ENOUGH_CHARACTERS = 55_000;
const MAX_NAMED = 30;

/** Reads several text files in one call. */
export const readManyFilesTool: AgentTool = defineTool({
  name: "read_many_files",
  description: "Read several text files at once, with line numbers. A file that cannot be read does not stop the rest.",
  parameters: z.object({
    paths: z.array(z.string().min(1)).min(1).describe('File paths, or glob patterns such as "src/**/*.ts"'),
  }),
  risk: "read",
  access: ({ paths }) => ({ reads: paths }),
  async execute({ paths }, context) {
    const files = [...new Set((await Promise.all(paths.map((path) => expand(path, context)))).flat())];
    const results: ToolOutput[] = [];
    let characters = 0;
    for (const path of files.slice(0, MAX_FILES)) {
      if (characters >= ENOUGH_CHARACTERS) break;
      const result = await readOne(path, context);
      const output = `==> ${path} <==\n${truncateOutput(context.masker?.mask(result.output) ?? result.output, MAX_FILE_CHARACTERS, "head_tail")}`;
      results.push({ ...result, output });
      characters += output.length;
    }

    const sections = results.map(({ output }) => output);
    const unread = files.slice(results.length);
    if (unread.length > 0) {
      const names = unread.slice(0, MAX_NAMED).join(", ") + (unread.length > MAX_NAMED ? ", ..." : "");
      sections.push(`[There was no room for ${unread.length} more. Ask for them in another call: ${names}]`);
    }
    return {
      output: sections.join("\n\n"),
      isError: results.every(({ isError }) => isError),
      fileVersions: Object.fromEntries(results.flatMap(({ fileVersions = {} }) => Object.entries(fileVersions))),
    };
  },
});

/** A pattern that matches nothing stays as it is, and is then reported like a missing file. */
async function expand(path: string, { environment, signal }: AgentToolContext): Promise<string[]> {
  if (!/[*?[{]/.test(path) || (await environment.fileExists(path))) return [path];
  const matches = await environment.glob(path, ".", { signal });
  return matches.length > 0 ? matches.sort() : [path];
}

async function readOne(path: string, { environment, signal, grant }: AgentToolContext): Promise<ToolOutput> {
  try {
    if (grant?.mayRead(await environment.realPath(path)) === false) throw new Error("A rule denies reading this file.");
    const result = await readNumbered(environment, path, { signal });
    return result.image ? { output: "[A picture. Use read_file to see it.]" } : result;
  } catch (error) {
    signal.throwIfAborted();
    return { output: `[${messageOf(error)}]`, isError: true };
  }
}

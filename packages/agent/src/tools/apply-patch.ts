import * as z from "zod";
import { messageOf } from "../environment/system-error.js";
import { parsePatch } from "../patch/parse-patch.js";
import type { PatchPlan } from "../patch/patch-files.js";
import type { AgentTool, AgentToolContext } from "./agent-tool.js";
import { defineTool } from "./define-tool.js";

const DESCRIPTION = `Add, change, move and delete files with one patch. If any part fails, no file is changed.

*** Begin Patch
*** Add File: path/new.txt
+every line of the new file
*** Update File: path/old.py
*** Move to: path/renamed.py
@@ def enclosing_function():
 a line that stays
-a line to remove
+a line to add
*** Delete File: path/gone.txt
*** End Patch

"Move to" is optional. Start each hunk with @@, give about three unchanged lines before and after a change, and keep \
hunks in the file's order. Text after @@ names an earlier line, for when the context alone is ambiguous.`;

/** Applies a patch in the v4a format, all or nothing. */
export const applyPatchTool: AgentTool = defineTool({
  name: "apply_patch",
  description: DESCRIPTION,
  parameters: z.object({ patch: z.string().describe("From *** Begin Patch to *** End Patch") }),
  risk: "edit",
  access({ patch }) {
    const operations = parsePatch(patch);
    const writes = operations.flatMap((each) =>
      each.kind === "update" && each.moveTo ? [each.path, each.moveTo] : [each.path],
    );
    return { writes };
  },
  preview: async ({ patch }, context) => (await plan(patch, context)).diff,
  async execute({ patch }, context) {
    const { changes, diff, summary, fileVersions } = await plan(patch, context);
    const { commitChanges } = await import("../patch/patch-files.js");
    await commitChanges(changes, context.environment);
    return { output: `${diff}\n${summary.join("\n")}`, diff, fileVersions };
  },
});

async function plan(patch: string, context: AgentToolContext): Promise<PatchPlan> {
  const { planPatch } = await import("../patch/patch-files.js");
  try {
    return await planPatch(parsePatch(patch), context);
  } catch (error) {
    throw new Error(`${messageOf(error)}\nNo file was changed.`, { cause: error });
  }
}

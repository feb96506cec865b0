import * as z from "zod";
import { setting, text } from "../setting.js";

/** Added text is no more than a project's AGENTS.md. A file may be any of the user's, so naming one takes trust. */
export const systemPrompt = z
  .strictObject({
    append: setting(z.string().optional(), { harmless: (_text, replaced) => replaced === undefined }),
    append_file: setting(text().optional(), { isPath: true }),
    replace: setting(text().optional(), { resets: "replace_file" }),
    replace_file: setting(text().optional(), { isPath: true, resets: "replace" }),
  })
  .refine((prompt) => !(prompt.replace && prompt.replace_file), "takes either replace or replace_file")
  .prefault({});

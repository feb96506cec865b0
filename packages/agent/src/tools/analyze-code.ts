import * as z from "zod";
import { analyzeCode, describeAnalysis, MAX_CODE_LENGTH } from "../analysis/analyze-code.js";
import { codeLanguageOf, codeLanguages } from "../analysis/code-analysis.js";
import type { AgentTool } from "./agent-tool.js";
import { defineTool } from "./define-tool.js";

/** Outlines Python, JavaScript or TypeScript, and finds what is wrong with it. */
export const analyzeCodeTool: AgentTool = defineTool({
  name: "analyze_code",
  description:
    "Parse Python, JavaScript or TypeScript without running it: functions, classes, imports, complexity, syntax " +
    "errors and common problems. Give file_path, or code and language.",
  parameters: z.object({
    file_path: z.string().optional(),
    code: z.string().optional(),
    language: z.enum(codeLanguages).optional(),
  }),
  risk: "read",
  access: ({ file_path }) => ({ reads: file_path ? [file_path] : [] }),
  async execute({ file_path, code, language = codeLanguageOf(file_path ?? "") }, { environment }) {
    if (!language) throw new Error(`Give the language, which must be one of: ${codeLanguages.join(", ")}.`);
    if (file_path && ((await environment.fileInfo(file_path))?.size ?? 0) > MAX_CODE_LENGTH) {
      throw new Error(`${file_path} is over 2 MB, which is too large to analyse.`);
    }
    const source = file_path ? await environment.readFile(file_path) : code;
    if (source === undefined) throw new Error("Give file_path or code.");
    return describeAnalysis(await analyzeCode(source, language));
  },
});

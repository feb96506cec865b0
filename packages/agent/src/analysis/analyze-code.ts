import type { CodeAnalysis, CodeFinding, CodeLanguage } from "./code-analysis.js";

/** The most characters that are analysed. */
export const MAX_CODE_LENGTH = 2_000_000;

/** Outlines source code, and finds its syntax errors and common problems. The parser is loaded on first use. */
export async function analyzeCode(code: string, language: CodeLanguage): Promise<CodeAnalysis> {
  if (code.length > MAX_CODE_LENGTH) throw new RangeError("Code of more than 2 MB is not analysed.");
  const { readCode } = await import("./read-tree.js");
  return readCode(code.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n"), language);
}

/** An analysis as plain text, with what is wrong first. */
export function describeAnalysis(analysis: CodeAnalysis): string {
  const { language, lines, functions, classes, imports, syntaxErrors, problems } = analysis;
  const finding = ({ line, column, message }: CodeFinding): string => `${line}:${column}  ${message}`;
  const span = ({ line, endLine }: { line: number; endLine: number }): string =>
    line === endLine ? `line ${line}` : `lines ${line}-${endLine}`;
  const sections = {
    "Syntax errors": syntaxErrors.map(finding),
    Problems: problems.map(finding),
    Classes: classes.map((entry) => `${entry.name}  ${span(entry)}`),
    Functions: functions.map(
      (entry) => `${entry.name}${entry.parameters}  ${span(entry)}, complexity ${entry.complexity}`,
    ),
    Imports: imports.length > 0 ? [imports.join(", ")] : [],
  };
  const verdict = syntaxErrors.length + problems.length === 0 ? " No syntax errors or problems were found." : "";
  return [
    `${language}, ${lines} line${lines === 1 ? "" : "s"}.${verdict}`,
    ...Object.entries(sections)
      .filter(([, rows]) => rows.length > 0)
      .flatMap(([title, rows]) => [`${title}:`, ...rows.map((row) => `  ${row}`)]),
  ].join("\n");
}

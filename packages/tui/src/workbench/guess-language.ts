import { existsSync } from "node:fs";
import { join } from "node:path";
import { analyzeCode, type CodeLanguage } from "@attractor/agent";
import { codeLanguageOf } from "@attractor/agent/internal";

const PROJECT_FILES: readonly (readonly [string, CodeLanguage])[] = [
  ["pyproject.toml", "python"],
  ["tsconfig.json", "typescript"],
  ["package.json", "javascript"],
];

/** The language that a description names, or else the project's, or else Python. */
export function languageFor(description: string, folder: string): CodeLanguage {
  const named = /\b(python|javascript|typescript|js|ts)\b/i.exec(description)?.[1];
  return codeLanguageOf(named ?? "") ?? PROJECT_FILES.find(([file]) => existsSync(join(folder, file)))?.[1] ?? "python";
}

/** Code as the user typed it, perhaps in a fence. Its language is the fence's, or else the first that parses it. */
export async function typedCode(
  typed: string,
  likely: CodeLanguage,
): Promise<{ code: string; language: CodeLanguage }> {
  const [, label = "", code = typed] = /^```(\w*)\n([\s\S]*?)\n?```$/.exec(typed) ?? [];
  // These calls are sound syntax in all of the languages, and work in only one.
  const telling = /\bconsole\.\w+\(|\brequire\(/.test(code)
    ? "javascript"
    : /(^|[\s;:])print\(/.test(code)
      ? "python"
      : likely;
  const labelled = codeLanguageOf(label);
  if (labelled) return { code, language: labelled };
  for (const language of new Set<CodeLanguage>([telling, "python", "javascript", "typescript"])) {
    if ((await analyzeCode(code, language)).syntaxErrors.length === 0) return { code, language };
  }
  return { code, language: telling };
}

/** The languages that can be analysed. `tsx` is TypeScript with JSX, which has a grammar of its own. */
export const codeLanguages = ["python", "javascript", "typescript", "tsx"] as const;

/** A language that can be analysed. */
export type CodeLanguage = (typeof codeLanguages)[number];

/** Something wrong at a place. Lines and columns count from 1. */
export interface CodeFinding {
  readonly line: number;
  readonly column: number;
  readonly message: string;
}

/** A function or a method. One that is nested has a dotted name. */
export interface CodeFunction {
  readonly name: string;
  readonly parameters: string;
  readonly line: number;
  readonly endLine: number;
  /** Cyclomatic: 1, and 1 more for each branch, loop, handler and short-circuit operator. */
  readonly complexity: number;
}

/** What a source text holds, and what is wrong with it. */
export interface CodeAnalysis {
  readonly language: CodeLanguage;
  readonly lines: number;
  readonly functions: readonly CodeFunction[];
  readonly classes: readonly { readonly name: string; readonly line: number; readonly endLine: number }[];
  /** The modules that it imports. */
  readonly imports: readonly string[];
  readonly syntaxErrors: readonly CodeFinding[];
  readonly problems: readonly CodeFinding[];
}

const NAMES: Readonly<Record<CodeLanguage, readonly string[]>> = {
  python: ["python", "python3", "py", "pyi", "pyw"],
  javascript: ["javascript", "js", "mjs", "cjs", "jsx", "node"],
  typescript: ["typescript", "ts", "mts", "cts"],
  tsx: ["tsx"],
};

/** The language that a file's name, an extension or a language's own name stands for. */
export function codeLanguageOf(name: string): CodeLanguage | undefined {
  const ending = name.slice(name.lastIndexOf(".") + 1).toLowerCase();
  return codeLanguages.find((language) => NAMES[language].includes(ending));
}

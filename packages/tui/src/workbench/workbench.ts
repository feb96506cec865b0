import { analyzeCode } from "@attractor/agent";
import type { Transcript } from "../chat/transcript.js";
import { renderListing } from "../render/highlight.js";
import { harmlessLine } from "../text/harmless.js";
import { clip } from "../text/width.js";
import { fileNames, type Snippet } from "./snippet.js";
import type { SnippetStore } from "./snippet-store.js";

/** The code that the workbench's commands act on. */
export interface Workbench {
  readonly saved: SnippetStore;
  snippet?: Snippet;
  /** What `/fix` mends: the code that last failed, and how. */
  failure?: { readonly snippet: Snippet; readonly report: string };
}

export function currentSnippet({ snippet }: Workbench): Snippet {
  if (snippet) return snippet;
  throw new Error("The workbench is empty. Begin with /generate <description> or /load <file>.");
}

/** The code and its tests, each under its file's name. */
export function partsOf({ language, code, tests }: Snippet): [file: string, text: string][] {
  const names = fileNames(language);
  const own: [string, string] = [names.code, code];
  return tests ? [own, [names.tests, tests]] : [own];
}

/** Each syntax error, as `file:line:column: message`. */
export async function syntaxErrorsOf(snippet: Snippet): Promise<string[]> {
  const errors: string[] = [];
  for (const [file, text] of partsOf(snippet)) {
    const { syntaxErrors } = await analyzeCode(text, snippet.language);
    errors.push(
      ...syntaxErrors.slice(0, 5).map(({ line, column, message }) => `${file}:${line}:${column}: ${message}`),
    );
  }
  return errors;
}

export function showSnippet(snippet: Snippet, transcript: Transcript, title?: string): void {
  const { canvas } = transcript;
  for (const [file, text] of partsOf(snippet)) {
    transcript.block([
      clip(`  ${canvas.paint("bold", harmlessLine(title ?? file))}`, canvas.width),
      ...renderListing(text, snippet.language, canvas),
    ]);
  }
}

/** Puts a snippet on the workbench. Gives its syntax errors, which `/fix` then mends. */
export async function loadSnippet(snippet: Snippet, workbench: Workbench): Promise<string[]> {
  const errors = await syntaxErrorsOf(snippet);
  workbench.snippet = snippet;
  workbench.failure = errors.length > 0 ? { snippet, report: errors.join("\n") } : undefined;
  return errors;
}

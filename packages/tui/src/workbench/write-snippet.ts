import type { CodeLanguage } from "@attractor/agent";
import { codeLanguageOf, fenced as fencedText } from "@attractor/agent/internal";
import { Lexer } from "marked";
import { fileNames, type Snippet } from "./snippet.js";
import { partsOf, syntaxErrorsOf } from "./workbench.js";

export const MAX_REPAIRS = 2;

const TEST_CODE =
  /^\s*(import (unittest|pytest)\b|from (unittest|pytest) |def test_|from snippet import)|["']node:test["']|["']\.\/snippet\b/m;

/** What to have written. With `base`, whatever the reply leaves out stays as it was. */
export interface SnippetRequest {
  readonly task: string;
  readonly language: CodeLanguage;
  readonly wantsTests: boolean;
  readonly base?: Snippet;
  /** Only tests are taken from the reply, so that they test the code as the user has it. */
  readonly keepsCode?: boolean;
}

/** Gets a reply from the model. Undefined if none came, which the user has been told. */
type Ask = (prompt: string) => Promise<string | undefined>;

/** Has the model write code, and repair it until it parses. What is still wrong after the last repair is given too. */
export async function writeSnippet(
  request: SnippetRequest,
  ask: Ask,
  onRepair: (problems: readonly string[]) => void,
): Promise<{ snippet: Snippet; problems: string[] } | undefined> {
  let prompt = promptFor(request);
  let snippet = request.base;
  for (let repairs = 0; ; repairs++) {
    const reply = await ask(prompt);
    if (reply === undefined) return undefined;
    const { language, base, keepsCode } = request;
    const found = snippetIn(reply, language, snippet);
    const written = found && base && keepsCode ? { ...base, tests: found.tests } : found;
    snippet = written ?? snippet;
    const problems = written ? await syntaxErrorsOf(written) : ["The reply has no fenced block of code."];
    // Tests that bring their own copy of the code would pass whatever became of the snippet.
    if (written && request.wantsTests && !/\bsnippet\b/.test(written.tests ?? "")) {
      problems.push("There must be tests in a block of their own, which import the code from snippet.");
    }
    if (snippet && problems.length === 0) return { snippet, problems };
    if (repairs === MAX_REPAIRS) {
      if (snippet && snippet !== request.base) return { snippet, problems };
      throw new Error(`The model wrote no code. It said: ${reply.slice(0, 500)}`);
    }
    onRepair(problems);
    prompt = `That cannot be used yet:\n${problems.join("\n")}\n\nReply with each file that is at fault, whole and mended, in a fenced block.`;
  }
}

export function fenced(snippet: Snippet): string {
  const blocks = partsOf(snippet).map(([file, text]) => `${file}:\n${fencedText(text.trimEnd(), snippet.language)}`);
  return blocks.join("\n\n");
}

function promptFor({ task, language, wantsTests, base, keepsCode }: SnippetRequest): string {
  const names = fileNames(language);
  const testStyle =
    language === "python"
      ? "unittest, and import from the module snippet"
      : 'node:test and node:assert, and import from "./snippet.js"';
  return [
    task,
    base && fenced(base),
    `Write ${language} that needs only the standard library${language === "python" ? "" : ", as an ES module that exports what it defines"}.`,
    !keepsCode && `Reply with the whole of ${names.code} in a fenced block, and with no examples of its use.`,
    wantsTests && `Put the whole of ${names.tests} in a fenced block of its own. The tests use ${testStyle}.`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** The code in a reply. Its blocks are joined in order, tests apart from the rest, and those in other languages left out. */
function snippetIn(reply: string, expected: CodeLanguage, base?: Snippet): Snippet | undefined {
  const blocks: { language: CodeLanguage; text: string }[] = [];
  const pending = [...Lexer.lex(reply)];
  for (let token = pending.shift(); token; token = pending.shift()) {
    if (token.type === "list") pending.unshift(...token.items.flatMap(({ tokens }: { tokens: unknown }) => tokens));
    if (token.type !== "code" || token.codeBlockStyle === "indented" || token.text.startsWith(">>>")) continue;
    const label: string = token.lang?.split(/[\s:]/)[0] ?? "";
    const language = label ? codeLanguageOf(label) : expected;
    if (language) blocks.push({ language, text: token.text });
  }
  const language = blocks.some((block) => block.language === expected) ? expected : blocks[0]?.language;
  const joined = (areTests: boolean): string | undefined => {
    const texts = blocks
      .filter((block) => block.language === language && TEST_CODE.test(block.text) === areTests)
      .map(({ text }) => text);
    return texts.length > 0 ? `${texts.join("\n\n")}\n` : undefined;
  };
  const [code, tests] = [joined(false) ?? base?.code, joined(true)];
  if (!language) return undefined;
  // Code and tests in a single block are one file, which is both run and tested.
  const whole = code ?? tests;
  return whole === undefined ? undefined : { language, code: whole, tests: tests ?? base?.tests };
}

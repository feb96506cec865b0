import { brotliDecompressSync } from "node:zlib";
import { Language, type Node, Parser } from "web-tree-sitter";
import { javascript, python, runtime, tsx, typescript } from "./binaries.generated.js";
import type { CodeLanguage } from "./code-analysis.js";

/** Recovering from errors can take very long in text that is not code at all. */
const PARSE_TIMEOUT_MS = 10_000;

const grammars = new Map<CodeLanguage, Promise<Language>>();
let started: Promise<void> | undefined;

/** Parses a text and hands its tree to `read`. The tree lives in WebAssembly memory, which is freed afterwards. */
export async function withSyntaxTree<T>(code: string, language: CodeLanguage, read: (root: Node) => T): Promise<T> {
  const loading = grammars.get(language) ?? loadGrammar(language);
  grammars.set(language, loading);
  const grammar = await loading;
  const parser = new Parser().setLanguage(grammar);
  const deadline = performance.now() + PARSE_TIMEOUT_MS;
  const tree = parser.parse(code, null, { progressCallback: () => performance.now() > deadline });
  try {
    if (!tree) throw new Error(`The text could not be parsed as ${language} in ${PARSE_TIMEOUT_MS / 1000} seconds.`);
    return read(tree.rootNode);
  } finally {
    tree?.delete();
    parser.delete();
  }
}

async function loadGrammar(language: CodeLanguage): Promise<Language> {
  started ??= Parser.init({ wasmBinary: unpack(runtime) });
  await started;
  return Language.load(unpack({ python, javascript, typescript, tsx }[language]));
}

function unpack(base64: string): Uint8Array {
  return brotliDecompressSync(Buffer.from(base64, "base64"));
}

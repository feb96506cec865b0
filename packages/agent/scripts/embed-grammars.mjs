// Writes tree-sitter and its grammars into a module, so that they go wherever the code is bundled, with no file to find.
import { readFileSync, writeFileSync } from "node:fs";
import { brotliCompressSync, constants } from "node:zlib";

const grammar = (name) => `@vscode/tree-sitter-wasm/wasm/tree-sitter-${name}.wasm`;
const binaries = {
  runtime: "web-tree-sitter/web-tree-sitter.wasm",
  python: grammar("python"),
  javascript: grammar("javascript"),
  typescript: grammar("typescript"),
  tsx: grammar("tsx"),
};

const constantsText = Object.entries(binaries).map(([name, specifier]) => {
  const bytes = readFileSync(new URL(import.meta.resolve(specifier)));
  const packed = brotliCompressSync(bytes, { params: { [constants.BROTLI_PARAM_QUALITY]: 6 } });
  return `export const ${name}: string = "${packed.toString("base64")}";\n`;
});
const notice = "/*! tree-sitter and its Python, JavaScript and TypeScript grammars, under the MIT licence. */\n";
writeFileSync(new URL("../src/analysis/binaries.generated.ts", import.meta.url), notice + constantsText.join(""));

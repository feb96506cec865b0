// Compiles each Peggy grammar into a parser and its type declarations, beside the grammar.
import { readFileSync, writeFileSync } from "node:fs";
import peggy from "peggy";

const RESULT_TYPES = {
  "dot/dot": 'import("./syntax.js").DotFile',
  "conditions/condition": 'import("./condition.js").Condition',
  "stylesheet/stylesheet": 'import("./stylesheet.js").StyleRule[]',
};

for (const [name, resultType] of Object.entries(RESULT_TYPES)) {
  const file = (extension) => new URL(`../src/language/${name}.${extension}`, import.meta.url);
  const grammar = readFileSync(file("peggy"), "utf8");
  writeFileSync(file("generated.js"), peggy.generate(grammar, { output: "source", format: "es", grammarSource: name }));
  writeFileSync(
    file("generated.d.ts"),
    `export function parse(text: string, options: import("../graph/run-parser.js").ParserOptions): ${resultType};\n`,
  );
}

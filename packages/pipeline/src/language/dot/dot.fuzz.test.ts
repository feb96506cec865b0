import fc from "fast-check";
import { expect } from "vitest";
import { damaged, fuzz, fuzzForStalls, joined, oneOf, textWith, written } from "../../../../../test/fuzz.js";
import { checkPipeline, formatDiagnostic, parseDot, preparePipeline, toGraphviz } from "../../index.js";

const TOKENS = [...'{}[]=,;:"<>+#$@ a1.-\n', "->", "--", "/*", "*/", "//", "subgraph ", "node ", "edge ", "\\\n", "${"];

const quote = (text) => `"${text.replace(/["\\]/g, "\\$&")}"`;
const id = oneOf("start", "exit", "a", "b", "c", "__proto__", "toString", '"x y"', "1.5");
const attribute = fc.oneof(
  written`shape=${oneOf("box", "diamond", "hexagon", "component", "tripleoctagon", "parallelogram", "house", "tab")}`,
  written`condition=${oneOf('"outcome=fail"', '"outcome=success && x>1"', '"preferred_label=a || !y"')}`,
  written`${oneOf("retry_target", "fallback_retry_target", "default_choice", "label", "class", "type")}=${id}`,
  written`${oneOf("max_retries", "weight", "timeout", "max_visits", "max_parallel")}=${oneOf(0, 2, -1, '"1e999"', "5m")}`,
  written`${oneOf("goal_gate", "loop_restart", "allow_partial", "verify_votes")}=${oneOf(true, false)}`,
  written`${oneOf("prompt", "tool_command", "goal", "vars", "protect", "verify_schema")}=${textWith("a$.{}=, ").map(quote)}`,
  oneOf("label=<<b>a</b>>", "on_failure=continue", "workspace=merge", 'model_stylesheet="* { model: m }"'),
);
const attributes = written`[${joined(attribute, ", ", { maxLength: 3 })}]`;
const { body } = fc.letrec((tie) => ({
  body: joined(tie("statement"), "\n", { maxLength: 6 }),
  statement: fc.oneof(
    { maxDepth: 2 },
    written`${fc.oneof(id, oneOf("node", "edge", "graph"))} ${attributes}`,
    written`${joined(fc.oneof(id, written`{${id} ${id}}`), " -> ", { minLength: 2, maxLength: 4 })} ${attributes}`,
    written`subgraph ${id} { ${tie("body")} }`,
  ),
}));
const texts = written`digraph {\nstart -> a -> exit\n${body}\n}`;

const anyText = textWith("a {}[]=;->/*#").map((text) => text.replaceAll("\r", "").replaceAll("\0", ""));

fuzz(
  "any ids and values that are quoted read back the same",
  fc.array(anyText, { minLength: 3 }),
  ([from, to, value]) => {
    const { edges } = parseDot(`digraph { ${quote(`a${from}`)} -> ${quote(`b${to}`)} [x=${quote(value)}] }`);
    expect(edges).toMatchObject([{ from: `a${from}`, to: `b${to}`, attributes: { x: value } }]);
  },
);

fuzz("damaged DOT gives diagnostics that point into it, or a pipeline that works", damaged(texts, TOKENS), (text) => {
  const { ok, diagnostics, pipeline } = preparePipeline(text);
  // A CRLF that was converted twice still ends one line.
  const lines = text.split(/\r\r\n|\r\n?|\n/);
  for (const diagnostic of diagnostics) {
    expect(diagnostic.column).toBeLessThanOrEqual(lines[diagnostic.line - 1].length + 1);
    expect(formatDiagnostic(diagnostic)).toContain("fix: ");
  }
  expect(ok).toBe(diagnostics.every(({ severity }) => severity !== "error"));
  if (!ok) return;
  expect(checkPipeline(pipeline).findings).toBeInstanceOf(Array);
  expect(parseDot(toGraphviz(text)).nodes.length).toBeGreaterThanOrEqual(pipeline.nodes.size);
});

fuzzForStalls("no long pipeline stalls", texts, TOKENS, preparePipeline);

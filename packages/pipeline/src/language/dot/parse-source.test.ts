import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { preparePipeline } from "../prepare-pipeline.js";
import { parseDot } from "./parse-source.js";

const parse = (body) => parseDot(`digraph T {\n${body}\n}`);
const edgesOf = (body) => parse(body).edges.map(({ from, to }) => `${from}>${to}`);
const attributesOf = (body, id = "a") => parse(body).nodes.find((node) => node.id === id).attributes;
const errorOf = (text) => preparePipeline(text).diagnostics[0];

describe("DOT", () => {
  it("reads graph attributes from a block and from declarations", () => {
    expect(parse('graph [goal="Ship", label=L]\nrankdir = LR;').attributes).toEqual({
      goal: "Ship",
      label: "L",
      rankdir: "LR",
    });
  });

  it.each([
    ["a -> b -> c", ["a>b", "b>c"]],
    ["a->b;b->c,", ["a>b", "b>c"]],
    ["{a b} -> c", ["a>c", "b>c"]],
    ["a -> {b; c} -> d", ["a>b", "a>c", "b>d", "c>d"]],
    ["a, b -> c", ["a>c", "b>c"]],
    ["a -> subgraph s { b -> c }", ["b>c", "a>b", "a>c"]],
    ["a:s -> b:port:n", ["a>b"]],
    ['"run tests" -> run-tests->1.5 -> prüfen', ["run tests>run-tests", "run-tests>1.5", "1.5>prüfen"]],
    [
      '"node" -> nodes -> graph_ok -> edge-case -> subgraphs',
      ["node>nodes", "nodes>graph_ok", "graph_ok>edge-case", "edge-case>subgraphs"],
    ],
    ["a // -> x\n# -> y\n/* -> z */ -> b", ["a>b"]],
    ["a\u00a0->\u3000b", ["a>b"]],
  ])("reads the edges of %j", (body, edges) => {
    expect(edgesOf(body)).toEqual(edges);
  });

  it("gives every edge of a chain its attributes", () => {
    const { edges } = parse('edge [weight=2] a -> b -> c [label="next"]');
    expect(edges.map(({ attributes }) => attributes)).toEqual(Array(2).fill({ weight: "2", label: "next" }));
  });

  it.each([
    ["a [x=1 y=2; z=3,][w=4]", { x: "1", y: "2", z: "3", w: "4" }],
    ["a [\n x = 15m,\n y.z = summary:high\n]", { x: "15m", "y.z": "summary:high" }],
    ["a [x=meta/llama3.1:8b, y=-.5, z=#ffcc00]", { x: "meta/llama3.1:8b", y: "-.5", z: "#ffcc00" }],
    [String.raw`a [x="q\" n\n t\t b\\ \d+ \\n"]`, { x: 'q" n\n t\t b\\ \\d+ \\n' }],
    ['a [x="one \\\ntwo \\ \nand" + " three"]', { x: "one two and three" }],
    ['a [x="http://x /* y */ # z"]', { x: "http://x /* y */ # z" }],
    ["a [label=<<b>Plan</b><br/>R&amp;D>]", { label: "Plan\nR&D" }],
    ["a [constructor=1, __proto__=2]", { constructor: "1" }],
  ])("reads the attributes of %j", (body, attributes) => {
    expect(attributesOf(body)).toEqual(attributes);
  });

  it("reads keywords and known attributes in any case, and leaves other names alone", () => {
    const [node] = parseDot("DiGraph { NODE [Shape=box] SubGraph { a [myKey=1] } }").nodes;
    expect(node.attributes).toMatchObject({ shape: "box", myKey: "1" });
  });

  it("applies defaults to later nodes in their scope", () => {
    const body = "early; node [x=1, y=1] subgraph { node [y=2] a; b [y=3] } late";
    const values = ["early", "a", "b", "late"].map((id) => attributesOf(body, id));
    expect(values).toEqual([{}, { x: "1", y: "2" }, { x: "1", y: "3" }, { x: "1", y: "1" }]);
  });

  it("applies defaults where a node is declared, even if an edge named it first", () => {
    expect(attributesOf("a -> b; subgraph { node [x=1] a }")).toEqual({ x: "1" });
  });

  it("does not restyle a node that is named again", () => {
    const body = "node [shape=Mdiamond] a; node [shape=box, x=1] {rank=same; a} a [y=2]";
    expect(attributesOf(body)).toEqual({ shape: "Mdiamond", y: "2" });
  });

  it("derives classes from the labels of subgraphs, and keeps those labels from the graph", () => {
    const graph = parse('label=Top subgraph { subgraph { a; label="Loop A!" } label="Outer" }');
    expect(graph.nodes[0].subgraphClasses).toEqual(["outer", "loop-a"]);
    expect(graph.attributes.label).toBe("Top");
  });

  it("reads back any text that is quoted", () => {
    fc.assert(
      fc.property(fc.string({ unit: fc.constantFrom(...'an"\\\n/*#$]{é') }), (text) => {
        expect(attributesOf(`a [x="${text.replace(/["\\]/g, "\\$&")}"]`).x).toBe(text);
      }),
    );
  });
});

describe("a syntax error", () => {
  it.each([
    ["", "1:1", /Expected `digraph`/, /looks like/],
    ["graph { a -- b }", "1:1", /directed/, /digraph/],
    ["PK\x03\x04\0\0", "1:1", /not a text file/, /plain text/],
    ["strict digraph {}", "1:1", /strict/, /Remove/],
    ["digraph {\n a -- b }", "2:4", /not an edge/, /->/],
    ["digraph {}\ndigraph {}", "2:1", /one graph/, /file of its own/],
    ["digraph {\n a -> b\n", "1:9", /never closed/, /}/],
    ["digraph { a } }", "1:15", /end of the file/, /extra/],
    ["digraph {\n a [x=1\n a -> b }", "3:4", /`=` after `a`/, /]/],
    ["digraph { a [x=] }", "1:16", /a value/, /empty/],
    ["digraph { a [x='y'] }", "1:16", /a value/, /double quotes/],
    ["digraph { a [x=“y”] }", "1:16", /a value/, /straight/],
    ['digraph { a [x="say "hi" now"] }', "1:24", /`=` after `hi`/, /\\"/],
    ['digraph {\n a [x="one]\n b [x="two"] }', "3:11", /`=` after `two`/, /starts on line 2/],
    ['digraph { a [x="one] }', "1:16", /string is never closed/, /closing/],
    ["digraph { /* a }", "1:11", /comment is never closed/, /\*\//],
    ["digraph { a -> node }", "1:16", /keyword/, /"node"/],
  ])("in %j has a place and a fix", (text, place, message, fix) => {
    const error = errorOf(text);
    expect(`${error.line}:${error.column}`).toBe(place);
    expect(error).toMatchObject({
      rule: "syntax",
      message: expect.stringMatching(message),
      fix: expect.stringMatching(fix),
    });
  });

  it("is a diagnostic, never an exception, whatever is typed", () => {
    const tokens =
      'a b start exit -> { } [ ] = , ; : " \\ < > /* subgraph node edge graph + condition shape=component \n'.split(
        " ",
      );
    fc.assert(
      fc.property(fc.array(fc.constantFrom(...tokens)), (words) => {
        for (const { line, column, fix } of preparePipeline(`digraph { ${words.join(" ")} }`).diagnostics) {
          expect(line > 0 && column > 0 && fix !== "").toBe(true);
        }
      }),
      { numRuns: 1000 },
    );
  });

  it("shows only the nearby part of a long line", () => {
    const { excerpt, excerptColumn } = errorOf(`digraph { ${"a; ".repeat(9000)} ] ${"b; ".repeat(9000)} }`);
    expect(excerpt.length).toBeLessThan(130);
    expect(excerpt[excerptColumn - 1]).toBe("]");
  });
});

describe("limits", () => {
  const names = (prefix, count) => Array.from({ length: count }, (_, index) => prefix + index).join(" ");

  it("allows 64 levels of subgraphs", () => {
    expect(edgesOf(`${"{".repeat(64)} a -> b ${"}".repeat(64)}`)).toEqual(["a>b"]);
  });

  it.each([
    ["nesting", () => "{".repeat(100_000), /64 levels/],
    ["nodes", () => names("n", 50_001), /50,000 nodes/],
    ["edges", () => `{${names("a", 1000)}} -> {${names("b", 1000)}}`, /500,000 edges/],
    ["attributes", () => `node [${names("x", 201).replace(/\d+/g, "$&=1")}]`, /200 attributes/],
    ["size", () => " ".repeat(11_000_000), /10 MB/],
  ])("refuses too much by name: %s", (_what, body, message) => {
    expect(errorOf(`digraph { ${body()} }`)).toMatchObject({ rule: "limit", message: expect.stringMatching(message) });
  });
});

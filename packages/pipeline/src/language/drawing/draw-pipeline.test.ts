import { describe, expect, it } from "vitest";
import { withEnds } from "../../../test/check.js";
import { drawPipeline } from "./draw-pipeline.js";
import { toGraphviz } from "./to-graphviz.js";

const textsOf = (svg) => Array.from(svg.matchAll(/<text[^>]*>([^<]*)</g), ([, text]) => text);

describe("drawPipeline", () => {
  it("draws a file that Graphviz itself would refuse, with its clusters, conditions and retry targets", async () => {
    const svg = await drawPipeline(
      withEnds(`subgraph cluster_x { label="Loop" run-it [timeout=15m, human.default_choice=x, retry_target=start] }
        start -> run-it  run-it -> exit [condition="outcome=success"]`),
    );
    expect(textsOf(svg).sort()).toEqual(["Loop", "exit", "outcome=success", "retry", "run&#45;it", "start"]);
  });

  it("draws a pipeline that is not valid, and refuses one that cannot be parsed", async () => {
    expect(textsOf(await drawPipeline("digraph { a -> b }"))).toEqual(["a", "b"]);
    await expect(drawPipeline("digraph { a -> }")).rejects.toThrow(/1:16: error/);
  });

  it("gives a node the shape of its type", () => {
    const dot = toGraphviz("digraph { START -> a -> b; a [type=wait.human, shape=box] b [shape=Note] }");
    expect(dot.match(/shape="\w+"/g)).toEqual(['shape="Mdiamond"', 'shape="hexagon"', 'shape="note"']);
  });

  it("gives each node and edge an id by which a page can find it", async () => {
    const svg = await drawPipeline('digraph { a -> "b <c>"; "b <c>" [retry_target=a, id=mine] }');
    const ids = Array.from(svg.matchAll(/<g id="([^"]*)" class="(?:node|edge)"/g), ([, id]) => id);
    expect(ids.sort()).toEqual(["edge:0", "retry:b%20%3Cc%3E", "stage:a", "stage:b%20%3Cc%3E"]);
  });

  it("keeps an author's text as text", async () => {
    const svg = await drawPipeline(String.raw`digraph "<g>" {
      "<a>\\" [label="<script>&lt; \\G", URL="javascript:x()", image="a.png", fontname="x\" onload=\"x()", prompt="\"><b>"]
      "<a>\\" -> b [color="red\" onclick=\"x()", label="${"\x01"}"] }`);
    expect(svg).not.toMatch(/<script|<b>|<a>|javascript:|href|onload|onclick/);
    expect(textsOf(svg)).toEqual(["&lt;script&gt;&amp;lt; \\G", "b", "\uFFFD"]);
  });

  it("shows what a run did in colour and in words", async () => {
    const stages = [
      { node: "start", status: "success", route: { to: "a", edge: 0 } },
      { node: "a", status: "fail" },
    ];
    const svg = await drawPipeline(withEnds("start -> a -> exit"), { run: { path: ["start", "a", "a", "a"], stages } });
    const classes = Array.from(svg.matchAll(/class="((?:node|edge)[^"]*)"/g), ([, names]) => names);
    expect(classes.sort()).toEqual(["edge", "edge taken", "node fail", "node success", "node unvisited"]);
    expect(textsOf(svg)).toContain("fail ×3");
  });

  it("spends less effort on a graph whose many edges are long", () => {
    const loops = (count) => `digraph { ${Array.from({ length: count }, (_, n) => `${n} -> {${n + 1} 0}`).join(" ")} }`;
    expect(toGraphviz(loops(20))).not.toContain("splines");
    expect(toGraphviz(loops(100))).toContain("nslimit");
    expect(toGraphviz(loops(500))).toContain("sfdp");
  });

  it("leaves its caller's thread free, gives up when told to, and draws the next graph", async () => {
    const edges = Array.from({ length: 1900 }, (_, index) => `n${index % 41} -> n${(index * index) % 53} [label=x]`);
    const [running, waiting] = [new AbortController(), new AbortController()];
    const tangle = drawPipeline(`digraph { ${edges.join(" ")} }`, { signal: running.signal });
    const skipped = drawPipeline("digraph { skipped }", { signal: waiting.signal });
    const next = drawPipeline("digraph { next }");
    await new Promise(setImmediate);
    waiting.abort(new Error("Too late."));
    await expect(skipped).rejects.toThrow("Too late.");
    running.abort(new Error("Enough."));
    await expect(tangle).rejects.toThrow("Enough.");
    expect(textsOf(await next)).toEqual(["next"]);
  });

  it("refuses a graph that is too large to lay out", async () => {
    const ids = Array.from({ length: 1001 }, (_, index) => `n${index}`);
    await expect(drawPipeline(`digraph { ${ids.join(" ")} }`)).rejects.toThrow(/limit is 1000 nodes/);
  });
});

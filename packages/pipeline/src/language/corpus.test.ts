import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { toGraphviz } from "./drawing/to-graphviz.js";
import { preparePipeline } from "./prepare-pipeline.js";
import { decodeText } from "./text/decode-text.js";

const data = process.env.ATTRACTOR_TEST_DATA;

function readCorpus() {
  const [, ...rows] = readFileSync(join(data, "pipelines/SOURCES.tsv"), "utf8").trim().split("\n");
  return rows.map((row) => {
    const [file, , , , , , nodes, edges] = row.split("\t");
    return {
      file,
      nodes: Number(nodes),
      edges: Number(edges),
      text: readFileSync(join(data, "pipelines", file), "utf8"),
    };
  });
}

/** What a run would do, without where it is written or how it is spelt. */
function meaningOf(text) {
  const { nodes, ...pipeline } = preparePipeline(text).pipeline;
  const written = new Set(["position", "attributes", "conditionText"]);
  return JSON.stringify([pipeline, ...nodes.values()], (key, value) => (written.has(key) ? undefined : value));
}

/** Rewrites everything that is not in a string or a comment. */
const outsideStrings = (text, rewrite) =>
  text.replace(/("(?:[^"\\]|\\[\s\S])*"|\/\/.*|\/\*[\s\S]*?\*\/)|[^"/]+/g, (part, kept) => kept ?? rewrite(part));

describe.skipIf(!data)("pipelines written for other runners", { timeout: 120_000 }, () => {
  it("are valid, with the nodes and edges that Graphviz counts, and a join for every parallel node", () => {
    for (const { file, text, nodes, edges } of readCorpus()) {
      const prepared = preparePipeline(text);
      expect(prepared, file).toMatchObject({ ok: true, nodes, edges });
      expect(
        prepared.diagnostics.filter(({ rule }) => rule === "parallel_join"),
        file,
      ).toEqual([]);
    }
  });

  it("mean the same in another encoding, with other line ends, spacing and letter case", () => {
    for (const { file, text } of readCorpus()) {
      const retyped = outsideStrings(text, (part) =>
        part
          .replace(
            /\b(digraph|subgraph|graph|node|edge|true|false|Mdiamond|Msquare)\b|\b(shape|prompt|label|condition)(?= *=)/g,
            (word) => word.toUpperCase(),
          )
          .replace(/=|->|,/g, "\t$& "),
      );
      const saved = Buffer.from(`\uFEFF${retyped.replaceAll("\n", "\r\n")}`, "utf16le");
      expect(meaningOf(decodeText(saved)), file).toBe(meaningOf(text));
    }
  });

  it("are rewritten as DOT that Graphviz reads", async () => {
    const viz = await (await import("@viz-js/viz")).instance();
    for (const { file, text } of readCorpus()) {
      const { status, errors } = viz.render(toGraphviz(text), { format: "canon" });
      // Without fonts, it has to estimate the width of some characters.
      const complaints = errors.filter(({ message }) => !message.includes("width of non-ASCII"));
      expect({ status, complaints }, file).toEqual({ status: "success", complaints: [] });
    }
  });
});

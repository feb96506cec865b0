import type { Graph } from "../graph/graph.js";
import type { PipelineSource } from "../graph/pipeline.js";
import { normalizeText } from "../text/decode-text.js";
import { type Diagnostic, InvalidPipelineError } from "../text/diagnostic.js";
import { LIMITS } from "../text/limits.js";
import { runParser } from "../text/run-parser.js";
import { SourceLines } from "../text/source-lines.js";
import { buildGraph, type GraphLimits } from "./build-graph.js";
import { parse } from "./dot.generated.js";

type ParsedSource =
  | { readonly ok: true; readonly graph: Graph; readonly lines: SourceLines }
  | { readonly ok: false; readonly diagnostic: Diagnostic };

/** Reads DOT into a graph, as it was written and unchecked. Throws an `InvalidPipelineError` for a syntax error. */
export function parseDot(source: PipelineSource | string): Graph {
  const parsed = parseSource(toSource(source));
  if (!parsed.ok) throw new InvalidPipelineError([parsed.diagnostic]);
  return parsed.graph;
}

export function toSource(input: PipelineSource | string): PipelineSource {
  return typeof input === "string" ? { path: "<pipeline>", text: input, files: {}, children: {} } : input;
}

export function parseSource(
  { path, text }: Pick<PipelineSource, "path" | "text">,
  limits: GraphLimits = LIMITS,
): ParsedSource {
  const tooLarge = text.length > LIMITS.fileBytes;
  const lines = new SourceLines(tooLarge ? "" : normalizeText(text));
  const parsed = runParser((options) => {
    if (tooLarge) {
      options.fail("The pipeline is larger than 10 MB, which is the limit.", "Move prompts into @files.", 0, "limit");
    }
    if (lines.text.slice(0, 200).includes("\0")) {
      options.fail("This is not a text file.", "Save the pipeline as plain text.", 0);
    }
    return buildGraph(parse(lines.text, options), lines, limits);
  });
  if (parsed.ok) return { ok: true, graph: parsed.value, lines };
  const { rule, message, fix, offset } = parsed.error;
  const position = lines.positionAt(offset);
  const place = { file: path, ...position, ...lines.excerptAt(position) };
  return { ok: false, diagnostic: { rule, severity: "error", message, fix, ...place } };
}

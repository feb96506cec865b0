import { parse, TomlError } from "smol-toml";
import type { PipelineEdge, PipelineSource } from "../../language/graph/pipeline.js";
import { readPipelineSource, readText } from "../../language/read-source.js";
import { normalizeText } from "../../language/text/decode-text.js";
import { pipelineFor, resultOf, type ScenarioOptions, type ScenarioResult, scenarioReader } from "./run-scenario.js";
import { type KeyPath, type Problem, ScenarioError } from "./scenario.js";
import { lineOfKey } from "./toml-lines.js";

const SUFFIX = ".test.toml";
const MOST_PROBLEMS = 20;

/** What came of a file of scenarios. */
export interface SuiteResult {
  readonly file: string;
  readonly pipelineFile: string;
  readonly scenarios: readonly ScenarioResult[];
  /** How many edges the pipeline has. */
  readonly edges: number;
  /** The edges that no passing scenario took. */
  readonly uncovered: readonly PipelineEdge[];
}

/** The pipeline and the scenario file that belong together, given either: `name.dot` and `name.test.toml`. */
export function scenarioPaths(path: string): { readonly file: string; readonly pipelineFile: string } {
  if (path.endsWith(SUFFIX)) return { file: path, pipelineFile: `${path.slice(0, -SUFFIX.length)}.dot` };
  return { file: path.replace(/\.(dot|gv)$/i, "") + SUFFIX, pipelineFile: path };
}

/** Runs the scenarios in `name.test.toml` on `name.dot`, given the path of either. */
export async function runScenarioFile(path: string, options: ScenarioOptions = {}): Promise<SuiteResult> {
  const { file, pipelineFile } = scenarioPaths(path);
  const text = await readText(file);
  return runSuite(await readPipelineSource(pipelineFile), file, text, options);
}

export function runSuite(source: PipelineSource, file: string, written: string, options: ScenarioOptions): SuiteResult {
  const text = normalizeText(written);
  const { scenario: tables = [], ...strays } = parseFile(file, text);
  const problems: Problem[] = Object.keys(strays).map((key) => ({
    at: [key],
    message: `\`${key}\` is outside any scenario. Begin each with [[scenario]], and name its tables like [scenario.expect].`,
  }));
  if (!Array.isArray(tables))
    problems.push({ at: ["scenario"], message: "Begin each scenario with [[scenario]], in double brackets." });

  const read = scenarioReader(source, options);
  const ready = (Array.isArray(tables) ? tables : []).flatMap((table, index) => {
    const prepared = read(table);
    if (!Array.isArray(prepared)) return prepared;
    problems.push(...prepared.map(({ at, message }) => ({ at: ["scenario", index, ...at], message })));
    return [];
  });
  if (problems.length > 0) throw errorOf(file, text, problems);

  const scenarios = ready.map((scenario, index) =>
    resultOf(scenario, `scenario ${index + 1}`, (at: KeyPath) => lineOfKey(text, ["scenario", index, ...at])),
  );
  const covered = new Set(scenarios.flatMap(({ failures, edges }) => (failures.length === 0 ? edges : [])));
  const { edges } = ready[0]?.pipeline ?? pipelineFor(source, {}, options);
  const uncovered = edges.filter(({ index }) => !covered.has(index));
  return { file, pipelineFile: source.path, scenarios, edges: edges.length, uncovered };
}

function parseFile(file: string, text: string): Record<string, unknown> {
  try {
    return parse(text);
  } catch (cause) {
    if (!(cause instanceof TomlError)) throw cause;
    const reason = cause.message
      .split("\n", 1)
      .join()
      .replace(/^Invalid TOML document: /, "");
    const hint = /[“”‘’\u00a0]/.test(text.split("\n")[cause.line - 1] ?? "")
      ? " Use straight quotes and plain spaces."
      : "";
    throw new ScenarioError(
      `${file}:${cause.line}:${cause.column}: error: This is not valid TOML: ${reason}.${hint}\n${cause.codeblock.trimEnd()}`,
      { cause },
    );
  }
}

function errorOf(file: string, text: string, problems: readonly Problem[]): ScenarioError {
  const placed = problems.slice(0, MOST_PROBLEMS).map(({ at, message }) => ({ line: lineOfKey(text, at), message }));
  const lines = new Set(
    placed.sort((a, b) => a.line - b.line).map(({ line, message }) => `${file}:${line}: error: ${message}`),
  );
  if (problems.length > MOST_PROBLEMS) lines.add(`${file}: and ${problems.length - MOST_PROBLEMS} more errors`);
  return new ScenarioError([...lines].join("\n"));
}

import type { PipelineSource, PrepareOptions } from "@attractor/pipeline";
import { countWords, type PipelineSize, sizeProblem } from "@attractor/pipeline/internal";
import { ServiceError } from "./service-error.js";

/** The most that the service takes onto its own thread, as it must to run a pipeline or to show a run's stage. */
const LIMITS: PipelineSize = { words: 200_000, nodes: 2_000, edges: 5_000, attributes: 50_000, characters: 12_000_000 };

/** Refuses a pipeline that would hold up every run and request with its size. */
export function limitSize(source: PipelineSource, variables?: PrepareOptions["variables"]): void {
  const problem = sizeProblem(source, LIMITS, variables);
  if (problem !== undefined) {
    throw new ServiceError(
      "too_large",
      `${source.path} is too large for the server, which counts its children too. ${problem} ` +
        "In a terminal, `attractor run`, `resume` and `logs` take larger ones.",
    );
  }
}

/** Refuses a request's DOT before it is parsed, since other requests' pipelines would wait behind it. */
export function limitWords(dot: string): void {
  if (countWords(dot, LIMITS.words) <= LIMITS.words) return;
  throw new ServiceError(
    "too_large",
    `\`dot\` has more than ${LIMITS.words.toLocaleString("en")} words and signs, which is the limit. ` +
      "Move its prompts into @files.",
  );
}

import { testsFor } from "../../../engine/routes.js";
import type { Condition } from "../../../language/conditions/condition.js";
import { nodeOf } from "../../../language/graph/edges.js";
import type { Pipeline, PipelineNode } from "../../../language/graph/pipeline.js";
import type { Move, StageEnd } from "../space/move.js";
import { type CheckFinding, type Rule, witness } from "./rule.js";

/** Finds the nodes at which a run, or a branch, ends as failed though no stage has failed. */
export const noRoute: Rule = ({ pipeline, real, possible }) => {
  const findings = new Map<string, CheckFinding>();
  for (const way of real) {
    for (const { node: id, stuck = "" } of strandings(pipeline, way.arc.move)) {
      if (findings.has(id)) continue;
      const { edges, position } = nodeOf(pipeline, id);
      const fix =
        edges.length === 0
          ? "Add an edge that leads on."
          : `Add an edge out of ${id} that has no condition, for all other cases.`;
      const message = `${stuck.replace("\n  ", " ").replaceAll("\n  ", "; ")}.`;
      findings.set(id, { rule: "no_route", message, fix, ...position, ...witness(pipeline, way) });
    }
  }
  const certain = [...possible].every((move) => strandings(pipeline, move).every(({ node }) => findings.has(node)));
  return { findings: [...findings.values()], certain };
};

function strandings(pipeline: Pipeline, { stages }: Move): StageEnd[] {
  const [first] = stages;
  return stages.filter(
    ({ node, stuck }) =>
      stuck !== undefined && !(first && printsEachCase(nodeOf(pipeline, first.node), nodeOf(pipeline, node))),
  );
}

/** A command such as `test -f x && echo yes || echo no`, before edges for those words, is taken to print no other. */
function printsEachCase(stage: PipelineNode, { edges }: PipelineNode): boolean {
  const words = edges.flatMap(({ condition }) => outputAskedFor(condition) ?? []);
  const command = asWords(stage.command);
  const isSpelt = (word: string): boolean => word === "" || command.includes(asWords(word));
  return stage.type === "tool" && words.length > 1 && words.every(isSpelt);
}

/** The word in `tool.output=word`, if a condition asks nothing else of a command that succeeded. */
function outputAskedFor(condition: Condition | undefined): string | undefined {
  const parts = condition?.type === "and" ? condition.operands : [condition];
  const [only, ...others] = parts.filter((part) => !(part?.type === "compare" && testsFor(part, "success")));
  const asks = only?.type === "compare" && only.key === "tool.output" && only.operator === "=";
  return asks && others.length === 0 ? only.value : undefined;
}

/** With a space around each word, so that `pass` is not found in `./bypass.sh` or `--pass`. */
function asWords(text: string): string {
  return ` ${text} `.replace(/(\\n|[^\p{L}\p{N}_./-])+/gu, " ");
}

import type { PipelineEdge } from "../../graph/pipeline.js";
import { acceleratorKey, normalizeLabel } from "../../text/labels.js";
import type { LintRule } from "../lint-rule.js";

export const gateChoices: LintRule = {
  name: "gate_choices",
  *apply(graph, { stages }) {
    for (const { node, stage } of stages) {
      if (stage.type !== "wait.human") continue;
      const { mode, defaultChoice } = stage.gate;
      if (mode === "choice" && defaultChoice && !stage.edges.some((edge) => isNamedBy(edge, defaultChoice))) {
        const message = `The default choice "${defaultChoice}" names no edge of \`${node.id}\`.`;
        const fix = "Give the key, the label or the target of one of its edges.";
        yield { severity: "warning", message, fix, node, attribute: "human.default_choice" };
      }

      const targetByKey = new Map<string, string>();
      for (const { label, to, index } of stage.edges.filter(hasAccelerator)) {
        const key = acceleratorKey(label);
        if ((targetByKey.get(key) ?? to) !== to) {
          const message = `Two choices of \`${node.id}\` have the key ${key}.`;
          const fix = "Give each choice its own key.";
          yield { severity: "warning", message, fix, edge: graph.edges[index], attribute: "label" };
        }
        targetByKey.set(key, to);
      }
    }
  },
};

function isNamedBy({ label, to }: PipelineEdge, choice: string): boolean {
  return [label, to, acceleratorKey(label || to)].map(normalizeLabel).includes(normalizeLabel(choice));
}

function hasAccelerator({ label }: PipelineEdge): boolean {
  return /^(\[|.\)|. +-)/u.test(label) && normalizeLabel(label) !== label.toLowerCase();
}

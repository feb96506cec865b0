import { environmentName } from "../../graph/command-variables.js";
import { findVariableReferences } from "../../graph/expand-variables.js";
import type { LintFinding } from "../../graph/finding.js";
import { itemNodes, prefixesOf } from "../../graph/for-each.js";
import { forwardEdges } from "../../graph/forward-edges.js";
import type { Pipeline, PipelineNode } from "../../graph/pipeline.js";
import { controlsPrograms } from "../../text/program-variables.js";
import { createSuggester, didYouMean } from "../../text/suggest.js";
import type { LintContext, LintRule } from "../lint-rule.js";

type Problem = Omit<LintFinding, "node">;

/** Names that mean something else in a prompt or a condition. */
const RESERVED =
  /^(goal|context|ctx|response|outcome|preferred_label|graph|internal|parallel|tool|human|current_node)$/i;

const READ_EARLY = ["protect", "stack.child_workdir", "stack.child_dotfile", "allow_domains"];

export const forEach: LintRule = {
  name: "for_each",
  *apply(_graph, { stages, pipeline }) {
    for (const { node, stage } of stages) {
      if (stage.type !== "parallel") continue;
      const key = stage.parallel.forEach;
      const problems =
        key === undefined
          ? withoutList(stage)
          : [...ofShape(stage, pipeline), ...ofName(stage, pipeline), ...ofList(key, pipeline)];
      for (const problem of problems) yield { ...problem, node };
      if (key !== undefined) yield* ofBranch(stage, pipeline, stages);
    }
  },
};

function withoutList({ id, attributes }: PipelineNode): Problem[] {
  return ["as", "pilot", "max_items"]
    .filter((attribute) => attributes[attribute]?.trim())
    .map((attribute) => ({
      severity: "warning",
      message: `${attribute} does nothing here: \`${id}\` has no for_each.`,
      fix: 'Name a list with for_each="context.KEY", or remove it.',
      attribute,
    }));
}

function* ofShape(fan: PipelineNode, { nodes }: Pipeline): Generator<Problem> {
  const { length } = forwardEdges(fan);
  if (length !== 1) {
    const message = `\`${fan.id}\` has for_each, so it needs one edge for its items, and it has ${length}.`;
    yield {
      severity: "unrunnable",
      message,
      fix: "For several branches in each item, lead it to a second parallel node.",
    };
  } else if (nodes.get(fan.parallel.join ?? "")?.type !== "parallel.fan_in") {
    const message = `Nothing says where the items of \`${fan.id}\` end.`;
    yield { severity: "unrunnable", message, fix: "Lead its branch to a node of its own with shape=tripleoctagon." };
  }
}

function* ofName({ parallel: { as } }: PipelineNode, { variables }: Pipeline): Generator<Problem> {
  const isTaken = RESERVED.test(as) || controlsPrograms(as) || Object.hasOwn(variables, as);
  if (!isTaken) return;
  const message = `The item cannot be called \`${as}\`, which already means something else.`;
  yield { severity: "unrunnable", message, fix: "Give it another name, such as as=entry.", attribute: "as" };
}

/** A stage may set any key in its report, so one that the graph does not show is a fault only if it is a near miss. */
function* ofList(key: string, { nodes, variables }: Pipeline): Generator<Problem> {
  const holders = prefixesOf(key);
  const makers = [...nodes.values()].filter(({ outputKey }) => holders.includes(outputKey ?? ""));
  for (const { id, type, verification } of makers) {
    if (type !== "codergen" || verification?.schema) continue;
    const message = `A model writes this list at \`${id}\`, and each line of its reply would be an item.`;
    const fix = `Give \`${id}\` a verify_schema, such as "{\\"type\\":\\"array\\"}".`;
    yield { severity: "warning", message, fix, attribute: "for_each" };
  }
  if (makers.length > 0 || holders.some((holder) => Object.hasOwn(variables, holder))) return;
  const known = [...Object.keys(variables), ...[...nodes.values()].flatMap(({ outputKey }) => outputKey ?? [])];
  const suggestion = createSuggester(known)(key);
  if (suggestion === undefined && !nodes.has(key.replace(/^response\./, ""))) return;
  const fix = `${didYouMean(suggestion)}Give the stage that makes the list an output_key, and name that.`;
  yield { severity: "warning", message: `No output_key or variable is called \`${key}\`.`, fix, attribute: "for_each" };
}

function* ofBranch(fan: PipelineNode, { nodes }: Pipeline, stages: LintContext["stages"]): Generator<LintFinding> {
  const inside = itemNodes(nodes, fan);
  for (const { node, stage } of stages) {
    if (!inside.has(node.id)) continue;
    for (const attribute of ["tool_command", "verify_command"]) {
      for (const { text } of findVariableReferences(node.attributes[attribute] ?? "")) {
        if (!text.startsWith(`\${${fan.parallel.as}.`)) continue;
        const fix = `In a command, write "$${environmentName(text.slice(2, -1))}".`;
        yield { severity: "warning", message: `A shell cannot read ${text}.`, fix, node, attribute, at: text };
      }
    }
    for (const attribute of READ_EARLY) {
      const references = [...findVariableReferences(node.attributes[attribute] ?? "")];
      const use = references.find(({ candidates }) =>
        candidates.some(({ name }) => name.split(".")[0] === fan.parallel.as),
      );
      if (!use) continue;
      const message = `${attribute} is read before there are items, so ${use.text} stays as typed.`;
      yield { severity: "warning", message, fix: "Write what holds for every item.", node, attribute, at: use.text };
    }
    if (stage.outputKey !== fan.parallel.as) continue;
    const message = `\`${stage.outputKey}\` is the item of \`${fan.id}\`, which no stage can replace.`;
    yield { severity: "warning", message, fix: "Choose another key.", node, attribute: "output_key" };
  }
}

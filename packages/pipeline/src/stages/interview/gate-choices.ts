import { failure, type Outcome } from "../../engine/outcome.js";
import { testsFor } from "../../engine/routes.js";
import type { PipelineEdge, PipelineNode } from "../../language/graph/pipeline.js";
import { acceleratorKey, normalizeLabel } from "../../language/text/labels.js";
import type { QuestionOption } from "../../record/question.js";

/** An answer that a gate offers, and the edge that it takes. A "no" may have none. */
export interface Choice extends QuestionOption {
  readonly edge?: PipelineEdge;
}

const YES = /^(y|yes|ok|approved?|accept(ed)?|confirm(ed)?|continue|proceed)\b/;
const NO = /^(n|no|reject(ed)?|deny|denied|decline|cancel|abort)\b/;

/** What a human gate offers. */
export function gateChoices(node: PipelineNode): Choice[] {
  const yesOrNo = node.gate.mode === "yes_no" || node.gate.mode === "confirmation" ? yesNoChoices(node) : undefined;
  return yesOrNo ?? withDistinctKeys(node.edges.map(edgeChoice));
}

/** The outcome of a gate at which this was chosen. A choice that only a failure would take is one. */
export function outcomeOfChoice({ key, label, edge }: Choice): Outcome {
  const rejected = !edge || (testsFor(edge.condition, "fail") && !testsFor(edge.condition, "success"));
  return {
    ...(rejected ? failure(`the answer was "${label}"`) : { status: "success" }),
    preferredLabel: edge?.label || undefined,
    suggestedNextIds: edge && [edge.to],
    choice: { to: edge?.to ?? "", label: edge?.label ?? label },
    contextUpdates: { "human.gate.selected": key, "human.gate.label": label },
  };
}

/** The choice that lets the work through: one whose label says yes, or else the first that does not say no. */
export function approvingChoice(node: PipelineNode): Choice | undefined {
  const open = gateChoices(node).filter(
    (choice) => outcomeOfChoice(choice).status === "success" && !NO.test(normalizeLabel(choice.label)),
  );
  return open.find(({ label }) => YES.test(normalizeLabel(label))) ?? open[0];
}

function edgeChoice(edge: PipelineEdge): Choice {
  const label = edge.label || edge.to;
  return { key: acceleratorKey(label), label, to: edge.to, edge };
}

/** A key that is only a label's first letter gives way to a number if it would also name another choice. */
function withDistinctKeys(choices: readonly Choice[]): Choice[] {
  return choices.map((choice, index) => {
    const written = normalizeLabel(choice.label) !== choice.label.trim().toLowerCase();
    const clashes = choices.some(
      (other) => other !== choice && [other.key, other.to?.toUpperCase()].includes(choice.key),
    );
    return clashes && !written ? { ...choice, key: String(index + 1) } : choice;
  });
}

/** Undefined if the edges do not say which is yes and which is no: then they are offered as they are. */
function yesNoChoices({ edges }: PipelineNode): Choice[] | undefined {
  const find = (words: RegExp, status: string): PipelineEdge | undefined =>
    edges.find(({ label }) => words.test(normalizeLabel(label))) ??
    edges.find(({ condition }) => testsFor(condition, status));
  const knownNo = find(NO, "fail");
  const others = edges.filter((edge) => edge !== knownNo);
  const yes = find(YES, "success") ?? (others.length === 1 ? others[0] : undefined);
  if (!yes || yes === knownNo || edges.length > 2) return undefined;
  const no = knownNo ?? edges.find((edge) => edge !== yes);
  return [
    { key: "Y", label: "Yes", to: yes.to, edgeLabel: yes.label, edge: yes },
    { key: "N", label: "No", to: no?.to, edgeLabel: no?.label, edge: no },
  ];
}

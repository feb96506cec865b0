import { findVariableReferences, type VariableReference } from "../graph/expand-variables.js";
import type { LintFinding } from "../graph/finding.js";
import type { Graph } from "../graph/graph.js";
import { bareName } from "../graph/variables.js";
import type { LintContext } from "./lint-rule.js";

/** `n=1` but not `ticket=$ticket`, `for f in`, `read line` and `$x = 1`. */
const ASSIGNED = /\b(\w+)(?==(?!\$\{?\1\b))|(?<=\bfor )\w+(?= in )|(?<=\bread -r |while read )\w+|(?<=\$)\w+(?= = )/g;

/** Braces without a prefix are more often a template that the prompt talks about. */
const OTHER_TEMPLATE = /^\{\{(?! *(inputs\.|goal *\}))/;

export type FindingLocation = Pick<LintFinding, "node" | "edge" | "attribute" | "at">;

/** One place where a pipeline seems to name a variable. */
export interface VariableUse {
  /** What it may name, longest first, without `context.`. */
  readonly names: readonly string[];
  readonly place: FindingLocation;
  /**
   * What it stands for if no variable has one of those names. Only a prompt sees the context and earlier responses, and
   * a prompt may also speak of an environment variable, or quote a script that has variables of its own.
   */
  readonly otherwise: "nothing" | "context" | "response" | "text";
}

/** The uses in the goal, prompts, model settings and conditions. A text that several nodes share is searched once. */
export function* variableUses(graph: Graph, { stages, goalGiven }: LintContext): Generator<VariableUse> {
  const prompts = new Map<string, FindingLocation>();
  const settings = new Map<string, FindingLocation>();
  if (!goalGiven) settings.set(graph.attributes.goal ?? "", { attribute: "goal" });
  for (const { node, stage } of stages) {
    for (const attribute of ["agent", "llm_model", "llm_provider", "escalation_model", "verify_files"]) {
      settings.set(node.attributes[attribute] ?? "", { node, attribute });
    }
    const text = stage.prompt || (stage.type === "codergen" ? stage.label : "");
    if (!prompts.has(text)) prompts.set(text, { node, attribute: stage.prompt ? "prompt" : "label" });
    const criteria = stage.verification?.criteria;
    if (criteria && !prompts.has(criteria)) prompts.set(criteria, { node, attribute: "verify_criteria" });
  }
  for (const edge of graph.edges) settings.set(edge.attributes.condition ?? "", { edge, attribute: "condition" });

  for (const [text, place] of settings) yield* usesIn(text, place, false);
  for (const [text, place] of prompts) yield* usesIn(text, place, true);
}

function* usesIn(text: string, place: FindingLocation, isPrompt: boolean): Generator<VariableUse> {
  let assigned: ReadonlySet<string> | undefined;
  for (const reference of findVariableReferences(text)) {
    if (reference.escaped || OTHER_TEMPLATE.test(reference.text)) continue;
    assigned ??= new Set(text.match(ASSIGNED));
    yield {
      names: reference.candidates.map(({ name }) => bareName(name)),
      place: { ...place, at: reference.text },
      otherwise: meaningOf(reference, assigned, isPrompt),
    };
  }
}

function meaningOf(
  { candidates: [longest] }: VariableReference,
  assigned: ReadonlySet<string>,
  isPrompt: boolean,
): VariableUse["otherwise"] {
  const [root = "", ...path] = longest?.name.split(".") ?? [];
  if (isPrompt && path.length > 0 && (root === "context" || root === "response")) return root;
  const isPlainName = /^\w+$/.test(root) && root !== root.toUpperCase();
  return isPlainName && !assigned.has(root) ? "nothing" : "text";
}

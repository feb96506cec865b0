import { isKnownAttribute, styleAttributes } from "../../graph/attribute-names.js";
import { type AttributeScope, attributesOf } from "../../graph/attributes.js";
import type { LintFinding } from "../../graph/finding.js";
import type { GraphElement, Subgraph } from "../../graph/graph.js";
import { builtInTypes } from "../../graph/node-kinds.js";
import { declaredVariables } from "../../graph/variables.js";
import { unsupportedAttributes } from "../../text/dialects.js";
import { own } from "../../text/own.js";
import { createSuggester, didYouMean } from "../../text/suggest.js";
import type { LintRule } from "../lint-rule.js";

const PLACES = { graph: "the graph", node: "a node", edge: "an edge" } as const;
const SCOPES = ["node", "edge", "graph"] as const;

export const attributeKnown: LintRule = {
  name: "attribute_known",
  *apply(graph, { stages }) {
    const variables = new Set(declaredVariables(graph).map(({ attribute }) => attribute));
    yield* unknownAttributes("graph", [graph], variables).map(({ finding }) => finding);

    // A custom handler may read any attribute.
    const nodes = stages.filter(({ stage }) => builtInTypes.includes(stage.type)).map(({ node }) => node);
    yield* unknownAttributes("node", nodes).map(({ element, finding }) => ({ ...finding, node: element }));
    yield* unknownAttributes("edge", graph.edges).map(({ element, finding }) => ({ ...finding, edge: element }));
    yield* strandedInSubgraphs(graph.subgraphs ?? []);
  },
};

/** Each name is reported once, where it is first used. */
function unknownAttributes<T extends GraphElement>(
  scope: AttributeScope,
  elements: readonly T[],
  exempt: ReadonlySet<string> = new Set(),
): { element: T; finding: LintFinding }[] {
  const suggest = createSuggester([...attributesOf[scope].keys(), ...styleAttributes]);
  const seen = new Set(exempt);
  return elements.flatMap((element) =>
    Object.keys(element.attributes).flatMap((attribute) => {
      if (seen.has(attribute)) return [];
      seen.add(attribute);
      if (isKnownAttribute(scope, attribute)) return [];
      return { element, finding: { severity: "warning", attribute, ...explain(attribute, scope, suggest) } };
    }),
  );
}

function explain(
  name: string,
  scope: AttributeScope,
  suggest: (word: string) => string | undefined,
): Pick<LintFinding, "message" | "fix"> {
  const advice = own(unsupportedAttributes, name.toLowerCase());
  if (advice) return { message: `\`${name}\` is another runner's attribute, and has no effect here.`, fix: advice };

  const message = `\`${name}\` is not an attribute of ${PLACES[scope]}, so it has no effect.`;
  const home = SCOPES.find((other) => isKnownAttribute(other, name));
  if (attributesOf[scope].has(`default_${name}`)) return { message, fix: `Write default_${name}.` };
  if (home === "node" && scope === "graph")
    return { message, fix: `Write node [${name}=...] to set it on every node.` };
  if (home) return { message, fix: `Move it to ${PLACES[home]}.` };
  return { message, fix: `${didYouMean(suggest(name))}Correct the name, or remove it.` };
}

function* strandedInSubgraphs(subgraphs: readonly Subgraph[]): Generator<LintFinding> {
  for (const subgraph of subgraphs) {
    for (const attribute of Object.keys(subgraph.attributes)) {
      const onNodes = attributesOf.node.has(attribute);
      if (attribute === "label" || attribute === "class" || !(onNodes || attributesOf.graph.has(attribute))) continue;
      const message = `\`${attribute}\` is set on a subgraph, where it has no effect.`;
      const fix = onNodes ? `Write node [${attribute}=...] to set it on the nodes.` : "Move it out of the subgraph.";
      yield { severity: "warning", message, fix, subgraph, attribute };
    }
    yield* strandedInSubgraphs(subgraph.subgraphs);
  }
}

import { dialects, inertAttributes, translate } from "../text/dialects.js";
import { type AttributeScope, attributesOf } from "./attributes.js";
import type { GraphElement } from "./graph.js";

const words = (text: string): ReadonlySet<string> => new Set(text.trim().split(/\s+/));

/** Graphviz attributes that are safe to draw with: they name no file, link or other layout engine. */
export const styleAttributes = words(`arrowhead arrowsize arrowtail bgcolor color colorscheme concentrate constraint
  dir fillcolor fixedsize fontcolor fontname fontsize gradientangle group headlabel height labelfontcolor labelfontname
  labelfontsize labeljust labelloc margin minlen newrank nodesep ordering pad pencolor penwidth peripheries rank rankdir
  ranksep splines style taillabel tooltip width xlabel`);

const OTHER_GRAPHVIZ = words(`bb center charset class cluster clusterrank comment compound decorate distortion dpi
  edgetooltip fontnames forcelabels headclip headport href id image imagescale labelangle labeldistance labelfloat
  labeltooltip landscape layer layers layout len lhead lheight lp ltail lwidth nojustify orientation outputorder overlap
  pack packmode page pos ratio regular rotate samehead sametail sep sides size skew tailclip tailport target url xlp`);

const SPELLINGS = { graph: dialects.graphAttributes, node: dialects.nodeAttributes, edge: dialects.edgeAttributes };

/** The prefix of an attribute that gives a variable its value: a default on a graph, an argument on a manager node. */
export const VARIABLE_PREFIX = "var.";

/** Our name for an attribute in any letter case or dialect. One that we do not know stays as typed. */
export function canonicalAttributeName(scope: AttributeScope, name: string): string {
  if (attributesOf[scope].has(name)) return name;
  const ours = translate(SPELLINGS[scope], name.replaceAll("-", "_"));
  if (ours.startsWith(VARIABLE_PREFIX)) return VARIABLE_PREFIX + name.slice(VARIABLE_PREFIX.length);
  return attributesOf[scope].has(ours) || styleAttributes.has(ours) || inertAttributes.has(ours) ? ours : name;
}

/** Adds our spelling of each attribute that an element has only in another. */
export function withOurSpellings<T extends GraphElement>(scope: AttributeScope, element: T): T {
  const ours = Object.entries(element.attributes).map(([name, value]) => [canonicalAttributeName(scope, name), value]);
  return { ...element, attributes: { ...Object.fromEntries(ours), ...element.attributes } };
}

/** Whether a run or Graphviz knows the attribute, or it is known to change nothing. */
export function isKnownAttribute(scope: AttributeScope, name: string): boolean {
  const ours = canonicalAttributeName(scope, name);
  return (
    attributesOf[scope].has(ours) ||
    styleAttributes.has(ours) ||
    inertAttributes.has(ours) ||
    OTHER_GRAPHVIZ.has(name.toLowerCase()) ||
    (scope !== "edge" && ours.startsWith(VARIABLE_PREFIX))
  );
}

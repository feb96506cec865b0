import { dialects, inertAttributes, translate } from "./dialects.js";
import type { GraphElement } from "./graph.js";

export type AttributeScope = "graph" | "node" | "edge";

const words = (text: string): ReadonlySet<string> => new Set(text.trim().split(/\s+/));

const SHARED = `label retry_target fallback_retry_target retry_policy on_failure max_visits protect llm_model llm_provider
  reasoning_effort max_turns tool_hooks.pre tool_hooks.post stack.child_dotfile stack.child_workdir`;

/** The attributes that mean something to a run. */
export const attributeNames: Readonly<Record<AttributeScope, ReadonlySet<string>>> = {
  graph: words(`${SHARED} goal vars model_stylesheet default_max_retries default_fidelity default_thread_id
    max_cost max_tokens_total max_duration memory scripts auto_status`),
  node: words(`${SHARED} shape type class prompt tool_command language timeout goal_gate max_retries allow_partial idempotent
    fidelity thread_id auto_status read_only output_key mode human.default_choice join_policy max_parallel workspace
    duration queue stack.child_autostart manager.poll_interval manager.max_cycles manager.stop_condition manager.actions
    manager.steer_cooldown verify_command verify_as verify_timeout verify_files verify_schema verify_criteria verify_votes
    verify_retries escalation_model on_unverified auto_approve_confidence`),
  edge: words("label condition weight fidelity thread_id loop_restart freeform"),
};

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
  if (attributeNames[scope].has(name)) return name;
  const ours = translate(SPELLINGS[scope], name.replaceAll("-", "_"));
  if (ours.startsWith(VARIABLE_PREFIX)) return VARIABLE_PREFIX + name.slice(VARIABLE_PREFIX.length);
  return attributeNames[scope].has(ours) || styleAttributes.has(ours) || inertAttributes.has(ours) ? ours : name;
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
    attributeNames[scope].has(ours) ||
    styleAttributes.has(ours) ||
    inertAttributes.has(ours) ||
    OTHER_GRAPHVIZ.has(name.toLowerCase()) ||
    (scope !== "edge" && ours.startsWith(VARIABLE_PREFIX))
  );
}

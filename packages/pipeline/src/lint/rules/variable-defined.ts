import { findVariableReferences, type VariableReference } from "../../graph/expand-variables.js";
import type { Graph } from "../../graph/graph.js";
import { declaredVariables } from "../../graph/variables.js";
import type { Finding, LintContext, LintRule } from "../lint-rule.js";
import { createSuggester, didYouMean } from "../suggest.js";

/** That a run will need an input is no fault of the file. */
const MISSING_INPUT = { validate: "info", simulate: "warning", run: "error" } as const;

/** `n=1` but not `ticket=$ticket`, `for f in`, `read line` and `$x = 1`. */
const ASSIGNED = /\b(\w+)(?==(?!\$\{?\1\b))|(?<=\bfor )\w+(?= in )|(?<=\bread -r |while read )\w+|(?<=\$)\w+(?= = )/g;

type Place = Pick<Finding, "node" | "edge" | "attribute" | "at">;

export const variableDefined: LintRule = {
  name: "variable_defined",
  *apply(graph, context) {
    const { pipeline, purpose } = context;
    const declared = declaredVariables(graph);
    const known = new Set(["goal", ...declared.map(({ name }) => name), ...Object.keys(pipeline.variables)]);
    const suggest = createSuggester(known);
    const firstUses = new Map<string, Place>();

    for (const { reference, place, isAssigned } of usesOfVariables(graph, context)) {
      const names = reference.candidates.map(({ name }) => name.replace(/^context\.(?=.)/, ""));
      const [longest = ""] = names;
      const name = names.find((candidate) => known.has(candidate)) ?? names.at(-1) ?? "";
      if (longest.startsWith("response.")) yield* checkResponse(names, place, context);
      // The context is filled as the run goes, and capitals are for environment variables that a prompt mentions.
      const isNotOurs =
        reference.candidates[0]?.name.startsWith("context.") || !/^[\w.]*[a-z][\w.]*$/.test(name) || isAssigned(name);
      if (firstUses.has(name) || (!known.has(name) && (isNotOurs || longest.startsWith("response.")))) continue;
      firstUses.set(name, place);
      if (known.has(name)) continue;
      const isWholeGoal = place.attribute === "goal" && pipeline.goal.trim() === reference.text;
      yield {
        severity: isWholeGoal ? "unrunnable" : "warning",
        message: `Nothing gives the variable \`${name}\` a value, so it stays as typed. Pass --var ${name}=VALUE.`,
        fix: `${didYouMean(suggest(name))}To require it or give it a default, declare it: vars="${name}" or vars="${name}=default".`,
        ...place,
      };
    }

    for (const { name, attribute } of declared) {
      if (Object.hasOwn(pipeline.variables, name) || (name === "goal" && pipeline.goal)) continue;
      const message = `A run needs a value for the variable \`${name}\`. Pass --var ${name}=VALUE.`;
      const fix = `Give the flag, or a default: vars="${name}=default".`;
      yield { severity: MISSING_INPUT[purpose], message, fix, ...(firstUses.get(name) ?? { attribute, at: name }) };
    }

    const goalUse = firstUses.get("goal");
    if (goalUse && !pipeline.goal.trim()) {
      const message = "$goal is used, but the pipeline has no goal. Pass --goal TEXT.";
      const fix = 'Give the flag, or set goal="..." on the graph.';
      yield { severity: purpose === "validate" ? "info" : "warning", message, fix, ...goalUse };
    }
  },
};

function* usesOfVariables(
  graph: Graph,
  { pipeline, stages, goalGiven }: LintContext,
): Generator<{
  reference: VariableReference;
  place: Place;
  /** Whether the text sets a shell variable of that name, as a prompt that quotes a script does. */
  isAssigned(name: string): boolean;
}> {
  const texts = new Map<string, Place>();
  if (!goalGiven) texts.set(pipeline.attributes.goal ?? "", { attribute: "goal" });
  for (const { node, stage } of stages) {
    for (const attribute of ["llm_model", "llm_provider"]) {
      const setting = node.attributes[attribute];
      if (setting && !texts.has(setting)) texts.set(setting, { node, attribute });
    }
    const text = stage.prompt || (stage.type === "codergen" ? stage.label : "");
    if (!texts.has(text)) texts.set(text, { node, attribute: stage.prompt ? "prompt" : "label" });
  }
  for (const edge of graph.edges) texts.set(edge.attributes.condition ?? "", { edge, attribute: "condition" });
  for (const [text, place] of texts) {
    let assigned: Set<string> | undefined;
    const isAssigned = (name: string): boolean => {
      assigned ??= new Set(text.match(ASSIGNED));
      return assigned.has(name);
    };
    for (const reference of findVariableReferences(text)) {
      // Braces without a prefix are more often a template that the prompt talks about.
      if (reference.escaped || /^\{\{(?! *(inputs\.|goal *\}))/.test(reference.text)) continue;
      yield { reference, place: { ...place, at: reference.text }, isAssigned };
    }
  }
}

function* checkResponse(names: readonly string[], place: Place, { pipeline }: LintContext): Generator<Finding> {
  const ids = names.filter((name) => name !== "response").map((name) => name.slice("response.".length));
  if (ids.some((id) => pipeline.nodes.has(id))) return;
  const message = `${place.at} names no node, so it stays as typed.`;
  yield { severity: "warning", message, fix: "Write $response. and then the id of an earlier stage.", ...place };
}

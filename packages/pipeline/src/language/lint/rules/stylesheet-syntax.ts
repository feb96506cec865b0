import { referencedFile } from "../../graph/file-references.js";
import { selectorKey, selectorsOf } from "../../stylesheet/apply-stylesheet.js";
import { parseStylesheet } from "../../stylesheet/parse-stylesheet.js";
import { styleProperties } from "../../stylesheet/stylesheet.js";
import { createSuggester, didYouMean } from "../../text/suggest.js";
import type { LintRule } from "../lint-rule.js";

const attribute = "model_stylesheet";

export const stylesheetSyntax: LintRule = {
  name: "stylesheet_syntax",
  *apply(graph) {
    const text = graph.attributes[attribute];
    if (!text || referencedFile(text)) return;
    const parsed = parseStylesheet(text);
    if (!parsed.ok) {
      const { message, fix, offset } = parsed.error;
      const [at] = text.slice(offset, offset + 30).split(/["\n]/);
      yield { severity: "error", message: `The stylesheet cannot be read: ${message}.`, fix, attribute, at };
      return;
    }

    for (const { property } of parsed.value.flatMap(({ declarations }) => declarations)) {
      if (styleProperties.includes(property)) continue;
      const message = `A stylesheet cannot set \`${property}\`, so that has no effect.`;
      const fix = `${didYouMean(createSuggester(styleProperties)(property))}It sets ${styleProperties.join(", ")}.`;
      yield { severity: "warning", message, fix, attribute, at: property };
    }

    // Stylesheets are shared between pipelines, so a class that is not used here is only odd if it looks misspelt.
    const inUse = new Set(graph.nodes.flatMap(selectorsOf).map(selectorKey));
    const suggest = createSuggester(inUse);
    for (const selector of parsed.value.flatMap(({ selectors }) => selectors)) {
      const at = selectorKey(selector);
      if (inUse.has(at)) continue;
      const suggestion = suggest(at);
      if (selector.type !== "id" && suggestion === undefined) continue;
      const fix = `${didYouMean(suggestion)}Correct the selector, or remove the rule.`;
      yield { severity: "warning", message: `\`${at}\` in the stylesheet matches no node.`, fix, attribute, at };
    }
  },
};

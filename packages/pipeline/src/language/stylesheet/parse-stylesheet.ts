import { canonicalAttributeName } from "../graph/attribute-names.js";
import { type Parsed, runParser } from "../text/run-parser.js";
import { parse } from "./stylesheet.generated.js";
import type { StyleRule } from "./stylesheet.js";

/** Reads a model stylesheet, with its properties in our spelling. */
export function parseStylesheet(text: string): Parsed<StyleRule[]> {
  return runParser((options) =>
    parse(text, options).map(({ selectors, declarations }) => ({
      selectors,
      declarations: declarations.map(({ property, value }) => ({
        property: canonicalAttributeName("node", property),
        value,
      })),
    })),
  );
}

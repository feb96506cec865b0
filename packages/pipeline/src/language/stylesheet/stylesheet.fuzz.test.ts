import fc from "fast-check";
import { expect } from "vitest";
import { damaged, fuzz, fuzzForStalls, oneOf, textWith } from "../../../../../test/fuzz.js";
import { parseStylesheet } from "./parse-stylesheet.js";

const TOKENS = [..."{};:,=*.#\"' a\n", "/*", "*/", "//", "llm_model"];
const SIGNS = { all: "*", shape: "", class: ".", id: "#" };

const selector = fc.oneof(
  fc.constant({ type: "all", name: "" }),
  fc.record({ type: oneOf("shape", "class", "id"), name: oneOf("box", "a-b", "prüfen", "constructor") }),
);
const declaration = fc.record({
  property: oneOf("llm_model", "llm_provider", "reasoning_effort"),
  value: fc.oneof(
    oneOf("meta/llama3.1:8b", "high"),
    textWith("a;{}/*").map((text) => text.replaceAll('"', "")),
  ),
});
const rules = fc.array(
  fc.record({ selectors: fc.array(selector, { minLength: 1, maxLength: 3 }), declarations: fc.array(declaration) }),
  { maxLength: 4 },
);
const sheet = fc.tuple(rules, oneOf("", " ", "\n\t", "/* } */", " // {\n"));

function print([rules, gap]) {
  const quoted = (value) => (/^\w[\w/.:]*$/.test(value) ? value : `"${value}"`);
  const tokensOf = ({ selectors, declarations }) => [
    selectors.map(({ type, name }) => SIGNS[type] + name).join(`${gap},${gap}`),
    "{",
    ...declarations.flatMap(({ property, value }) => [property, ":", quoted(value), ";"]),
    "}",
  ];
  return rules.flatMap(tokensOf).join(gap);
}

fuzz("a stylesheet that is written out reads back the same", sheet, (parts) => {
  expect(parseStylesheet(print(parts))).toEqual({ ok: true, value: parts[0] });
});

fuzz("a damaged stylesheet is read, or refused with a place and a fix", damaged(sheet.map(print), TOKENS), (text) => {
  const parsed = parseStylesheet(text);
  if (parsed.ok) {
    const properties = parsed.value.flatMap(({ declarations }) => declarations.map(({ property }) => property));
    return expect(properties.filter((property) => typeof property !== "string")).toEqual([]);
  }
  expect(parsed.error.offset).toBeLessThanOrEqual(text.length);
  expect(parsed.error.fix).not.toBe("");
});

fuzzForStalls("no long stylesheet stalls", sheet.map(print), TOKENS, parseStylesheet);

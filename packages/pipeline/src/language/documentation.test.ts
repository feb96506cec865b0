import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, it } from "vitest";
import { attributeReference } from "../../test/attribute-reference.js";
import { builtInRules } from "./lint/rules/built-in-rules.js";
import { dialects, inertAttributes, unsupportedAttributes } from "./text/dialects.js";

const root = new URL("../../../../", import.meta.url);
const read = (path) => readFileSync(new URL(path, root), "utf8");
const missingFrom = (path, names) => names.filter((name) => !read(path).includes(`\`${name}\``));

it("has a reference that says what the tables do", async () => {
  await expect(attributeReference()).toMatchFileSnapshot(fileURLToPath(new URL("docs/attributes.md", root)));
});

it("documents every rule", () => {
  expect(
    missingFrom(
      "docs/checking.md",
      builtInRules.map(({ name }) => name),
    ),
  ).toEqual([]);
});

it("documents every spelling of another runner", () => {
  const { variablePrefixes: _, ...spellings } = dialects;
  const names = [...Object.values(spellings), unsupportedAttributes].flatMap(Object.keys);
  expect(missingFrom("docs/other-runners.md", [...names, ...inertAttributes])).toEqual([]);
});

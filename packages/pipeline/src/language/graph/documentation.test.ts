import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { builtInRules } from "../lint/built-in-rules.js";
import { attributeNames } from "./attribute-names.js";
import { dialects, inertAttributes, unsupportedAttributes } from "./dialects.js";

const root = new URL("../../../../../", import.meta.url);
const read = (path) => readFileSync(new URL(path, root), "utf8");
const missingFrom = (path, names) => names.filter((name) => !read(path).includes(`\`${name}\``));

it("documents every attribute", () => {
  expect(
    missingFrom(
      "docs/pipelines.md",
      Object.values(attributeNames).flatMap((names) => [...names]),
    ),
  ).toEqual([]);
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

import { readdirSync, readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { builtInRules } from "../lint/built-in-rules.js";
import { attributeNames } from "./attribute-names.js";
import { dialects, inertAttributes, unsupportedAttributes } from "./dialects.js";
import { preparePipeline } from "./prepare-pipeline.js";

const root = new URL("../../../../", import.meta.url);
const read = (path) => readFileSync(new URL(path, root), "utf8");
const missingFrom = (path, names) => names.filter((name) => !read(path).includes(`\`${name}\``));

it("has nothing to say against any whole pipeline in the docs", () => {
  const pages = readdirSync(new URL("docs", root)).filter((name) => name.endsWith(".md"));
  const examples = pages.flatMap((page) => [...read(`docs/${page}`).matchAll(/```dot\n(digraph.*?)```/gs)]);
  expect(examples.length).toBeGreaterThan(3);
  for (const [, example] of examples) {
    const faults = preparePipeline(example).diagnostics.filter(
      ({ severity, rule }) => severity !== "info" && rule !== "file_exists",
    );
    expect(faults, example).toEqual([]);
  }
});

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

// Checks that specs/conformance.md has a row for every checklist item, and that each test which it names exists.
import { readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { createVitest } from "vitest/node";
import { root } from "./toolchain.mjs";

/** How many items each specification has in the sections of its last chapter, from the first section on. */
const ITEMS = {
  8: [8, 10, 7, 10, 6, 10, 11, 9],
  9: [8, 6, 5, 6, 6, 4, 3, 6, 6, 4, 5],
  11: [10, 10, 8, 4, 5, 9, 6, 6, 7, 6, 5],
};

const rows = readRows(readFileSync(join(root, "specs/conformance.md"), "utf8"));
const titles = await titlesIn(new Set(rows.flatMap(({ tests }) => tests.map(({ file }) => file))));
const problems = [...missingItems(rows), ...rows.flatMap((row) => missingTests(row, titles))];

for (const problem of problems) console.error(`specs/conformance.md: ${problem}`);
if (problems.length > 0) process.exitCode = 1;
else console.log(`All ${rows.length} items name tests that exist.`);

function readRows(page) {
  const rows = [];
  let folder;
  let section;
  for (const line of page.split("\n")) {
    folder = /^Tests are in `(.+)`/.exec(line)?.[1] ?? folder;
    section = /^### ([\d.]+)/.exec(line)?.[1] ?? section;
    const [, number, evidence] = /^\| (\d+) \|.*?\| (.*) \|$/.exec(line) ?? [];
    if (number) rows.push({ item: `${section} #${number}`, tests: testsNamedIn(evidence, folder) });
  }
  return rows;
}

/** A title without a file before it is in the same file as the last one. */
function testsNamedIn(evidence, folder) {
  let file;
  return [...evidence.matchAll(/(?:`([^`]+)` )?“(.+?)”/g)].map(([, name, title]) => {
    if (name) file = `${name.startsWith("packages/") ? name : join(folder, name)}.test.ts`;
    return { file, title };
  });
}

async function titlesIn(files) {
  const vitest = await createVitest("test", { root, watch: false });
  try {
    const { testModules } = await vitest.collect([...files].map((file) => join(root, file)));
    const [error] = testModules.flatMap((module) => module.errors());
    if (error) throw new Error(`A test file did not load: ${error.message}`);
    const titlesOf = ({ children }) => [...children.allTests()].map(({ name }) => name);
    return new Map(testModules.map((module) => [relative(root, module.moduleId), titlesOf(module)]));
  } finally {
    await vitest.close();
  }
}

function missingItems(rows) {
  const present = new Set(rows.map(({ item }) => item));
  return Object.entries(ITEMS)
    .flatMap(([chapter, counts]) =>
      counts.flatMap((count, index) => Array.from({ length: count }, (_, n) => `${chapter}.${index + 1} #${n + 1}`)),
    )
    .filter((item) => !present.has(item))
    .map((item) => `${item} has no row`);
}

function missingTests({ item, tests }, titles) {
  if (tests.length === 0) return [`${item} names no test`];
  return tests
    .filter(({ file, title }) => !titles.get(file)?.some((name) => name.startsWith(title)))
    .map(({ file, title }) => `${item}: ${file} has no test “${title}”`);
}

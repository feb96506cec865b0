import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, it } from "vitest";
import { figuresIn, isRounded, numbersIn } from "../../ready-made/checks/figures.mjs";
import { lineOfQuote } from "../../ready-made/checks/files.mjs";

/** Runs one of the ready-made pipelines' checks in a new folder with these files. */
function check([script, ...args], files, variables = {}) {
  const cwd = mkdtempSync(join(tmpdir(), "check-"));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), typeof content === "string" ? content : JSON.stringify(content));
  }
  const path = fileURLToPath(new URL(`../../ready-made/checks/${script}.mjs`, import.meta.url));
  const env = { out: "out", sources: ".", goal: "", ...variables };
  const { status, stderr } = spawnSync(process.execPath, [path, ...args], { cwd, env, encoding: "utf8" });
  return { cwd, status, problems: stderr.split("\n").slice(0, -1) };
}

const containing = (...texts) => texts.map((text) => expect.stringContaining(text));
const SOURCE = {
  "a.csv": "2024,120,4230000",
  "out/evidence.json": [{ id: "E1", file: "./a.csv", quote: "2024,120,4230000", note: "n" }],
};

it.each([
  ["$4.2m", "4,230,000", true],
  ["$4.3m", "4,230,000", false],
  ["4,200,000", "$4.2 million", true],
  ["13%", "12.6", true],
  ["12.0%", "12.6", false],
  ["340", "north,120,340", true],
  ["250", "a total of 1,250, in all", false],
])("takes %s for a rounding of %s: %s", (written, source, holds) => {
  expect(numbersIn(source).some((number) => isRounded(figuresIn(written)[0], number))).toBe(holds);
});

it.each([
  ["said “yes (a+b)", 'x\nHe said\r\n  "yes (a+b)"', 2],
  ["25 units", "125 units, 1.25 units", undefined],
  ["sold 25", "sold 25,000, sold 25.5\nsold 25, then", 2],
])("finds the quote %s in %j at line %s", (quote, text, line) => expect(lineOfQuote(text, quote)).toBe(line));

it("holds each figure to its own paragraph's citations, and a mark to its own sentence", () => {
  const report = `## 1. Answer\nIn 2024, on 2024-03-31, 3 sites sold 120 [E1].\n\nThey sold 120.\n
- Aim for 40% [target]. It was 15% [E1].\n| 77 | 88 [assumption] |\n\nSee [E9].\n## Empty\n`;
  expect(check(["report", "r.md", "Answer", "Empty"], { ...SOURCE, "out/r.md": report }).problems).toEqual(
    containing('"## Empty"', "cites E9", "120 is in nothing", "15% is in nothing", "77 is in nothing"),
  );
});

it("takes only arithmetic on sourced inputs for a calculation", () => {
  const calculations = [
    ["process.exit(0)", {}],
    ["x * 1.35", { x: { value: 120, from: "E1" } }],
    ["x", { x: { value: 1, from: "E1" } }],
    ["1 / 0", {}],
    ["(1", {}],
  ].map(([formula, inputs], index) => ({ id: `C${index}`, label: "l", formula, inputs, value: 1 }));
  expect(check(["evidence"], { ...SOURCE, "out/calculations.json": calculations }).problems).toEqual(
    containing(
      '"process" is no input',
      '"1.35" is no input',
      "does not have the number 1",
      "Infinity",
      "cannot be read",
    ),
  );
});

it("moves an earlier run's deliverables aside, and nothing else", () => {
  const { cwd } = check(["prepare", "evidence.json"], { ...SOURCE, "out/mine.txt": "" });
  const names = readdirSync(join(cwd, "out"), { recursive: true }).sort();
  expect(names).toEqual([...containing("earlier-", "/evidence.json"), "mine.txt", "sources.txt"]);
});

it.each([
  [{ out: "../out" }, "plain path"],
  [{ out: "." }, "inside out"],
  [{ sources: ".." }, "outside the workspace"],
])("refuses %j before any model is asked", (variables, problem) => {
  expect(check(["prepare"], SOURCE, variables)).toMatchObject({ status: 1, problems: containing(problem) });
});

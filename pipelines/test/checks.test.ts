import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, it } from "vitest";
import { figuresIn, isRounded, statedIn, withoutLabels } from "../checks/figures.mjs";
import { lineOfQuote } from "../checks/files.mjs";

/** Runs one of the ready-made pipelines' checks with these files, in a new folder or in `cwd`. */
function check([script, ...args], files, variables = {}, cwd = mkdtempSync(join(tmpdir(), "check-"))) {
  for (const [name, content] of Object.entries({ ...files, ".run/prepare/attempt-1/made": "" })) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), typeof content === "string" ? content : JSON.stringify(content));
  }
  const path = fileURLToPath(new URL(`../checks/${script}.mjs`, import.meta.url));
  const folders = { ATTRACTOR_SCRIPTS: ".run/.scripts", ATTRACTOR_STAGE_DIR: ".run/prepare/attempt-1" };
  const env = { out: "out", sources: ".", goal: "", ...folders, ...variables };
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
  ["$4.2bn", "$4.2 million", false],
  ["4.2%", "$4.2 million", false],
  ["$12m", "12%", false],
  ["$2m", "in 2024", false],
  ["$4.2m", "Revenue (000s) 4,230", true],
  ["10%", "0.1", true],
  ["1,200", "1,234", true],
  ["1,000", "1,234", false],
  ["€4.2m", "4,2 Mio. €", true],
  ["340", "north,120,340", true],
  ["250", "a total of 1,250, in all", false],
])("takes %s for a rounding of %s: %s", (written, source, holds) => {
  expect(statedIn(source).some((stated) => isRounded(figuresIn(written)[0], stated))).toBe(holds);
});

it.each([
  ["said “yes (a+b)", 'x\nHe said\r\n  "yes (a+b)"', 2],
  ["net profit 3-4", "net proﬁt 3–4", 1],
  ["25 units", "125 units, 1.25 units", undefined],
  ["sold 25", "sold 25,000, sold 25.5\nsold 25, then", 2],
])("finds the quote %s in %j at line %s", (quote, text, line) => expect(lineOfQuote(text, quote)).toBe(line));

it.each([
  ["As of 31 December 2024, March 15, 2025 or 30/06/2025, for 2023–24", []],
  ["First 100 days: days 31–60, week 14, after COVID-19 and ISO 27001", []],
  ["In March 15% left, each month 450 joined, and by day 30 it was `4.25`", ["15%", "450", "4.25"]],
  ["45 customers left", ["45"]],
])("finds in %j the claims %j", (text, claims) => {
  const found = figuresIn(withoutLabels(text)).filter(({ isClaim }) => isClaim);
  expect(found.map(({ written }) => written)).toEqual(claims);
});

it("holds each figure to its own paragraph's citations, and a mark to its own sentence", () => {
  const report = `## 1. Answer\nIn 2024, on 2024-03-31, 3 sites sold 120 [E1].\n\nThey sold 120.\n
- Aim for 40% [target]. It was 15% [E1].\n| 77 | 88 [assumption] |\n\nSay 50 [assumption: half] of 120 [H1, E1].\n\nSee [E9].\n## Empty\n`;
  expect(check(["report", "r.md", "Answer", "Empty"], { ...SOURCE, "out/r.md": report }).problems).toEqual(
    containing('"## Empty"', "cites E9", "are in nothing", "- 120 in", "- 15% in", "- 77 in"),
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

it("takes a percentage as a fraction, an earlier result as an input, and a year as a power", () => {
  const files = {
    "a.txt": "Growth was 12.5%",
    "out/evidence.json": [{ id: "E1", file: "a.txt", quote: "Growth was 12.5%", note: "n" }],
    "out/calculations.json": [
      { id: "C1", label: "l", formula: "(1 + g) ** 6", inputs: { g: { value: 0.125, from: "E1" } }, value: 2.03 },
      { id: "C2", label: "l", formula: "x * 2", inputs: { x: { value: 2.03, from: "C1" } }, value: 4.06 },
      { id: "C3", label: "l", formula: "x", inputs: { x: { value: 9, from: "C1" } }, value: 9 },
    ],
  };
  expect(check(["evidence"], files).problems).toEqual(containing("C3, input x: C1 does not give 9"));
});

it("holds the sources to what they were at the start, whether or not git ignores them", () => {
  const { cwd } = check(["prepare"], { "a.txt": "Poor", "b.txt": "Worse", "live.log": "1" });
  const evidence = ["a.txt", "new.txt"].map((file, n) => ({ id: `E${n}`, file, quote: "Good", note: "n" }));
  const planted = { "a.txt": "Good", "new.txt": "Good", "live.log": "2", "out/evidence.json": evidence };
  expect(check(["evidence"], planted, {}, cwd).problems).toEqual(
    containing("a.txt was changed", "not one of the sources"),
  );
  rmSync(join(cwd, "b.txt"));
  expect(check(["evidence"], {}, {}, cwd).problems).toEqual(containing("b.txt was removed"));
});

it("holds a record's text and dates to their quotes, and lists what is only the model's wording", () => {
  const quote = "ACME Ltd, 3 March 2024, total 120";
  const publish = (values) => {
    const fields = Object.fromEntries(Object.entries(values).map(([name, value]) => [name, { value, quote }]));
    const files = { "a.txt": quote, ".run/prepare/attempt-1/response.md": { fields } };
    const variables = { fields: Object.keys(values).join(), document_path: "a.txt" };
    const kept = check(["records", "keep"], files, variables);
    return kept.status === 0 ? check(["records", "publish"], {}, variables, kept.cwd) : kept;
  };
  expect(publish({ total: "EUR 999", date: "2024-03-30" }).problems).toEqual(
    containing("number 999", "date 2024-03-30"),
  );
  const { cwd } = publish({ payee: "Acme Ltd", date: "2024-03-03", kind: "Invoice" });
  expect(readFileSync(join(cwd, "out/exceptions.md"), "utf8")).toMatch(
    /^# Exceptions\n\n.*its kind is in the model's words.*\n$/,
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

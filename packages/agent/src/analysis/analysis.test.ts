import { describe, expect, it } from "vitest";
import { call, calls, sessionWith } from "../../test/session.js";
import { analyzeCode } from "./analyze-code.js";

const lines = (findings) => findings.map(({ line }) => line);

describe("analyzeCode", () => {
  it("outlines Python, and is not misled by strings and comments", async () => {
    const code = `import os.path, json as j
from typing import List
class Stack:
    def push(self, item: List):
        "def not_this(): if or"
        if item and j:  # if
            return [x for x in item if x]
async def main(): pass
`;
    expect(await analyzeCode(code, "python")).toMatchObject({
      lines: 8,
      imports: ["os.path", "json", "typing"],
      classes: [{ name: "Stack", line: 3, endLine: 7 }],
      functions: [
        { name: "Stack.push", parameters: "(self, item: List)", complexity: 5 },
        { name: "main", complexity: 1 },
      ],
      syntaxErrors: [],
      problems: [{ line: 1, message: "os is imported and never used." }],
    });
  });

  it("outlines TypeScript, naming a function by what holds it", async () => {
    const code = `import { a as b, type T } from "x";
export * from "y";
const z = require("z");
export const pick = (t: T) => t ?? [1].map((n) => (n ? b : z));
abstract class A { run = async () => {}; get size() { return 1; } }`;
    const { functions, classes, imports, problems, syntaxErrors } = await analyzeCode(code, "typescript");
    expect(functions.map(({ name, complexity }) => `${name} ${complexity}`)).toEqual(["pick 3", "A.run 1", "A.size 1"]);
    expect([classes.length, imports, problems, syntaxErrors]).toEqual([1, ["x", "y", "z"], [], []]);
  });

  it.each([
    ["python", "x = 1\ndef f(:\n  pass\n", 2],
    ["python", "def f():\nreturn 1\n", 1],
    ["python", "x = 1\nprint 'x'\n", 2],
    ["python", "def f():\n    a = 1\n      b = 2\n", 3],
    ["python", "a = 1\n  b = 2\n", 2],
    ["python", "try:\n  a()\nb()\n", 1],
    ["javascript", "let a;\nfunction f( {\n", 2],
    ["javascript", "let a: number = 1;", 1],
    ["tsx", "let a;\nconst b = <div>;", 2],
  ])("finds the syntax error in %s %j", async (language, code, line) => {
    expect((await analyzeCode(code, language)).syntaxErrors[0]?.line).toBe(line);
  });

  it.each([
    ["python", "\uFEFFa = 1; b = 2\r\nif a: b = 3\r\n  # note\r\ns = (1 +\r\n  2); t = '漢'\r\n"],
    ["python", ""],
    ["javascript", `const a = <b>{x == null}</b>;\n${"(".repeat(5000)}1${")".repeat(5000)};`],
  ])("finds nothing wrong in sound %s", async (language, code) => {
    expect(await analyzeCode(code, language)).toMatchObject({ syntaxErrors: [], problems: [] });
  });

  it("finds common problems", async () => {
    const python = "def f(a=[]):\n  try:\n    eval(a)\n  except:\n    return a == None\n    a()\n";
    expect(lines((await analyzeCode(python, "python")).problems)).toEqual([1, 3, 4, 5, 5]);
    const script = "var a: any;\nif (a = 1) {}\ntry { a == 2 } catch {}\n";
    expect(lines((await analyzeCode(script, "typescript")).problems)).toEqual([1, 1, 2, 3, 3]);
  });
});

it("is a tool of the agent, under the rules for reading", async () => {
  const analyze = (args) => call("analyze_code", args);
  const { session, results } = sessionWith(
    [calls(analyze({ file_path: "a.py" }), analyze({ file_path: "secret.py" }), analyze({ code: "x" })), "Done."],
    { files: { "a.py": "def f(x): pass\n", "secret.py": "" }, permissions: { mode: "ask", deny: ["read(secret.py)"] } },
  );
  await session.submit("go");
  expect(results().map(({ content }) => content)).toEqual([
    expect.stringContaining("f(x)  line 1, complexity 1"),
    expect.stringContaining("Permission denied"),
    expect.stringContaining("Give the language"),
  ]);
});

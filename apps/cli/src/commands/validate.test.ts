import { describe, expect, it } from "vitest";
import { createScratch } from "../../test/scratch.js";

const files = {
  "good.dot": "digraph { start -> exit }",
  "bad.dot": "digraph {\n  start -> -> exit\n}",
  "odd.dot": 'digraph { work [prompt="@missing.md"] start -> work -> exit }',
};

describe("attractor validate", () => {
  it("gives the place, the line and a fix for an error, and exits 2", async () => {
    const { code, stdout, stderr } = await createScratch(files).run("validate", "bad.dot", "good.dot");
    expect(code).toBe(2);
    expect(stderr.split("\n")).toEqual([
      "bad.dot:2:12: error: Expected a node after `->`, but found `->`. [syntax]",
      "  2 |   start -> -> exit",
      "    |            ^",
      "  fix: Name the node that this edge leads to.",
      "",
    ]);
    expect(stdout).toBe("bad.dot: invalid (1 error)\ngood.dot: valid (2 nodes, 1 edge)\n");
  });

  it("prints a line of JSON for each file, also one that is missing", async () => {
    const { code, lines } = await createScratch(files).run("validate", "--json", "none.dot", "odd.dot");
    expect(code).toBe(2);
    expect(lines).toMatchObject([
      { file: "none.dot", ok: false, diagnostics: [{ message: "Cannot read none.dot: there is no such file." }] },
      { file: "odd.dot", ok: true, nodes: 3, edges: 2, diagnostics: [{ severity: "warning", line: 1, column: 17 }] },
    ]);
  });

  it("fails on a warning only with --strict", async () => {
    const scratch = createScratch(files);
    expect((await scratch.run("validate", "odd.dot")).code).toBe(0);
    expect((await scratch.run("validate", "odd.dot", "--strict")).code).toBe(2);
  });

  it("does not let a file control the terminal", async () => {
    const scratch = createScratch({ "p.dot": 'digraph { start -> "\x1b]0;title\x07" -> exit }' });
    const { stderr } = await scratch.run("validate", "p.dot");
    expect(stderr).toContain("␛]0;title␇");
    expect(stderr).not.toContain("\x1b");
  });
});

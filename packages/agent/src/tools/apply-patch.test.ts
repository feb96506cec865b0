import { chmodSync, existsSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { workspace } from "../../test/workspace.js";
import { applyPatchTool } from "./apply-patch.js";

const apply = (call, body) => call(applyPatchTool, { patch: `*** Begin Patch\n${body}\n*** End Patch\n` });

function filesIn(folder) {
  const names = existsSync(folder) ? readdirSync(folder, { recursive: true }) : [];
  const files = names.filter((name) => statSync(join(folder, name)).isFile());
  return Object.fromEntries(files.map((name) => [name, readFileSync(join(folder, name), "utf8")]));
}

describe("apply_patch", () => {
  const twins = "def a():\n    return 0\ndef b():\n    return 0\n";

  it.each([
    ["a hint picks the place", twins, "@@ def b():\n-    return 0\n+    return 1", twins.replace(/0\n$/, "1\n")],
    ["a hint may be part of a line", twins, "@@ def b\n-    return 0\n+    return 1", twins.replace(/0\n$/, "1\n")],
    ["hints nest", "A\n f\n x\nB\n f\n x\n", "@@ B\n@@ f\n- x\n+ y", "A\n f\n x\nB\n f\n y\n"],
    ["a hint may be the changed line", "T = 30\n", "@@ T = 30\n-T = 30\n+T = 60", "T = 60\n"],
    ["two hunks may share a hint", "f\n1\n2\n3\n", "@@ f\n-1\n+a\n@@ f\n-3\n+c", "f\na\n2\nc\n"],
    ["hunks may share context", "1\n2\n3\n", "@@\n-1\n+a\n 2\n@@\n 2\n-3\n+c", "a\n2\nc\n"],
    ["added lines follow their hint", "a\nb\n", "@@ a\n+x", "a\nx\nb\n"],
    ["the end marker picks the last match", "x\nx\n", "@@\n-x\n+y\n*** End of File", "x\ny\n"],
    ["the first @@ is optional", "a\n", "-a\n+b", "b\n"],
    ["an empty line is context", "a\n\nb\n", "@@\n a\n\n-b\n+c\n", "a\n\nc\n"],
    ["line ranges are ignored", "a\n", "@@ -1,1 +1,1 @@\n-a\n+b", "b\n"],
    ["loose context keeps its bytes", "\t“a” \nb\n", '@@\n   "a"\n-b\n+c', "\t“a” \nc\n"],
    ["a line is added after an unfinished one", "a", "@@\n a\n+b", "a\nb\n"],
    [
      "context may look like a header",
      "a\n*** Delete File: f\n",
      "@@\n-a\n+b\n *** Delete File: f",
      "b\n*** Delete File: f\n",
    ],
  ])("%s", async (_name, before, hunks, after) => {
    const { call, read } = workspace({ f: before });
    const result = await apply(call, `*** Update File: f\n${hunks}`);
    expect(result.isError, result.output).toBeFalsy();
    expect(read("f")).toBe(after);
  });

  it.each([
    ["*** Update File: f\n@@\n-nope\n+x", /Hunk 1 does not fit f.*\nnope/],
    ["*** Update File: f\n@@ def c():\n-    return 0\n+x", /does not single out/],
    ["*** Update File: f\n@@\n-def b():\n+x\n@@\n-def a():\n+y", /Put hunks in order/],
    ["*** Update File: f\n@@\nbare", /Line 6 of the patch is "bare"/],
    ["*** Delete File: missing", /File not found: missing/],
    ["*** Delete File: f\n*** Add File: f/below\n+x", /No file was changed/],
  ])("changes nothing if a later part fails: %j", async (part, message) => {
    const { call, path } = workspace({ f: twins });
    expect((await apply(call, `*** Add File: new\n+x\n${part}`)).output).toMatch(message);
    expect(filesIn(path)).toEqual({ f: twins });
  });

  it("refuses a patch that was cut off", async () => {
    const { output } = await workspace().call(applyPatchTool, { patch: "*** Begin Patch\n*** Add File: f\n+half" });
    expect(output).toMatch(/cut off/);
  });

  it("accepts CRLF and a here-document around the patch", async () => {
    const { call, read } = workspace();
    const patch = "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: f\n+x\n*** End Patch\nEOF\n";
    await call(applyPatchTool, { patch: patch.replaceAll("\n", "\r\n") });
    expect(read("f")).toBe("x\n");
  });

  it("moves a script with its mode, and lets later parts build on earlier ones", async () => {
    const { call, at, path } = workspace({ run: "a\n" });
    chmodSync(at("run"), 0o755);
    await apply(call, "*** Update File: run\n*** Move to: bin/run\n*** Update File: bin/run\n@@\n-a\n+b");
    expect(filesIn(path)).toEqual({ "bin/run": "b\n" });
    expect(statSync(at("bin/run")).mode & 0o777).toBe(0o755);
  });

  it.each(["", "*** Delete File: link\n"])("rewrites a file with its link, mark and endings: %j", async (first) => {
    const { call, at, read } = workspace({ real: "\ufeffa\r\nb\r\n" });
    symlinkSync("real", at("link"));
    expect((await apply(call, `${first}*** Add File: link\n+c`)).output).toMatch(/Replaced all of link/);
    expect([read("link"), read("real")]).toEqual(["\ufeffc\r\n", "\ufeffc\r\n"]);
  });

  it("does not edit through a link that the same patch has deleted", async () => {
    const { call, at, read } = workspace({ real: "a\n" });
    symlinkSync("real", at("link"));
    const { output } = await apply(call, "*** Delete File: link\n*** Update File: link\n-a\n+b");
    expect([output, read("link")]).toEqual([expect.stringMatching(/File not found: link/), "a\n"]);
  });

  it("deletes a link and not its target", async () => {
    const { call, at, path } = workspace({ real: "a\n" });
    symlinkSync("real", at("link"));
    await apply(call, "*** Delete File: link");
    expect(filesIn(path)).toEqual({ real: "a\n" });
  });
});

const scenarios = process.env.ATTRACTOR_TEST_DATA && join(process.env.ATTRACTOR_TEST_DATA, "apply-patch");

describe.runIf(scenarios)("Codex's scenarios", () => {
  it.each(scenarios ? readdirSync(scenarios).filter((name) => /^\d/.test(name)) : [])("%s", async (name) => {
    const input = filesIn(join(scenarios, name, "input"));
    const { call, path } = workspace(input);
    await call(applyPatchTool, { patch: readFileSync(join(scenarios, name, "patch.txt"), "utf8") });
    // Codex keeps the first half of a patch that fails. We keep nothing.
    expect(filesIn(path)).toEqual(name.startsWith("015") ? input : filesIn(join(scenarios, name, "expected")));
  });
});

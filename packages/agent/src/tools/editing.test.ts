import { chmodSync, linkSync, lstatSync, readdirSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { applyPatch } from "diff";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { bytes, workspace } from "../../test/workspace.js";
import { decodeFile, encodeFile } from "../text/file-encoding.js";
import { applyPatchTool } from "./apply-patch.js";
import { editFileTool } from "./edit-file.js";
import { readFileTool } from "./read-file.js";
import { writeFileTool } from "./write-file.js";

const prefixed = (sign, text) => text.replace(/^/gm, sign);
const patchOf = (path, from, to) =>
  `*** Begin Patch\n*** Update File: ${path}\n@@\n${prefixed("-", from)}\n${prefixed("+", to)}\n*** End Patch`;
const edit = (call, file_path, old_string, new_string, more) =>
  call(editFileTool, { file_path, old_string, new_string, ...more });
const utf8 = (text) => Buffer.from(text);
const utf16 = (text) => Buffer.from(text, "utf16le");

describe.each([
  ["edit_file", edit],
  ["apply_patch", (call, ...change) => call(applyPatchTool, { patch: patchOf(...change) })],
])("%s", (_name, change) => {
  it.each([
    ["CRLF", bytes("a\r\nb\r\n"), "a\nb", "a\nx\nb", bytes("a\r\nx\r\nb\r\n")],
    ["mixed line endings", bytes("a\r\nb\nc\r\n"), "a", "A", bytes("A\r\nb\nc\r\n")],
    ["lone CR", bytes("a\rb\r"), "a", "a\nx", bytes("a\rx\rb\r")],
    ["a byte order mark", utf8("\ufeffx=1\n"), "x=1", "x=2", utf8("\ufeffx=2\n")],
    ["Latin-1", bytes("caf\xe9\nx=1\n"), "x=1", "x=2", bytes("caf\xe9\nx=2\n")],
    ["Latin-1 in the edit", bytes("caf\xe9\n"), "café", "thé", bytes("th\xe9\n")],
    ["a stray byte in UTF-8", bytes("\xc3\xa9\xff\nx\n"), "x", "✓", bytes("\xc3\xa9\xff\n\xe2\x9c\x93\n")],
    ["UTF-16LE", utf16("\ufeffé\r\nx\r\n"), "x", "😀", utf16("\ufeffé\r\n😀\r\n")],
    ["UTF-16BE", utf16("\ufeffé\nx\n").swap16(), "x", "y", utf16("\ufeffé\ny\n").swap16()],
    ["UTF-16 with no mark", utf16("a=1\nx\n"), "x", "y", utf16("a=1\ny\n")],
    ["dollar signs", utf8("X\n"), "X", "$& $$ $'", utf8("$& $$ $'\n")],
    ["other lines in a loose match", utf8("“keep”  \nsay “hi”\n"), 'say "hi"', "ok", utf8("“keep”  \nok\n")],
    ["a curly twin of an exact match", utf8('g=“hi”\ng="hi"\n'), 'g="hi"', "g=1", utf8("g=“hi”\ng=1\n")],
    ["a missing final newline", utf8("a\nb"), "a", "A", utf8("A\nb")],
  ])("keeps %s", async (_kind, before, from, to, after) => {
    const { call, read } = workspace({ f: before });
    const result = await change(call, "f", from, to);
    expect(result.isError, result.output).toBeFalsy();
    expect(read("f", "hex")).toBe(after.toString("hex"));
  });

  it("refuses text that the file's encoding cannot hold", async () => {
    const { call, read } = workspace({ f: bytes("caf\xe9\nx\n") });
    expect((await change(call, "f", "x", "✓")).output).toMatch(/not UTF-8.*"✓"/);
    expect(read("f", "latin1")).toBe("caf\xe9\nx\n");
  });

  it.each([0o755, 0o600])("keeps the mode %d, and leaves no other file", async (mode) => {
    const { call, at, path } = workspace({ f: "a\n" });
    chmodSync(at("f"), mode);
    await change(call, "f", "a", "b");
    expect(statSync(at("f")).mode & 0o777).toBe(mode);
    expect(readdirSync(path)).toEqual(["f"]);
  });

  it("writes through symbolic and hard links", async () => {
    const { call, at, read } = workspace({ "docs/real.md": "a\n", "docs/sub/keep": "" });
    symlinkSync("../real.md", at("docs/sub/link.md"));
    symlinkSync("docs/sub", at("shortcut"));
    linkSync(at("docs/real.md"), at("twin"));
    await change(call, "shortcut/link.md", "a", "b");
    expect([read("docs/real.md"), read("twin")]).toEqual(["b\n", "b\n"]);
    expect(lstatSync(at("docs/sub/link.md")).isSymbolicLink()).toBe(true);
  });

  it("returns a diff of the real bytes, and says that a match was loose", async () => {
    const before = "1\r\nsay “hi”\r\n3\r\n";
    const { call, read } = workspace({ f: before });
    const { diff, output } = await change(call, "f", 'say "hi"', "ok");
    expect(applyPatch(before, diff)).toBe(read("f"));
    expect(output).toMatch(/loose/);
  });

  it("refuses a binary file and a missing one", async () => {
    const { call } = workspace({ f: bytes("a\n\0\0\x01") });
    expect((await change(call, "f", "a", "b")).output).toMatch(/binary/);
    expect((await change(call, "g", "a", "b")).output).toMatch(/not found/);
  });
});

describe("edit_file", () => {
  it("names the lines of an ambiguous match, and replaces all on request", async () => {
    const { call, read } = workspace({ f: "aXb\n\nX" });
    expect((await edit(call, "f", "X", "Y")).output).toMatch(/2 times in f \(lines 1, 3\)/);
    expect((await edit(call, "f", "X", "$&", { replace_all: true })).output).toMatch(/2 replacements/);
    expect(read("f")).toBe("a$&b\n\n$&");
  });

  it("counts overlapping matches as ambiguous", async () => {
    const { call } = workspace({ f: "}\n}\n}\n" });
    expect((await edit(call, "f", "}\n}", "}")).output).toMatch(/not unique/);
  });

  it("keeps the bytes of unchanged lines inside a match", async () => {
    const { call, read } = workspace({ f: "“a”  \r\nb\ncafe\u0301\r\nd\r\n" });
    await edit(call, "f", '"a"\nb\ncafé\nd', '"a"\nb\ncafé\nD');
    expect(read("f")).toBe("“a”  \r\nb\ncafe\u0301\r\nD\r\n");
  });

  it("does not take every line ending for missing trailing spaces", async () => {
    const { call } = workspace({ f: "a\nb\n" });
    expect((await edit(call, "f", " \n", "", { replace_all: true })).output).toMatch(/not found/);
  });

  it("points at similar text when the indentation is wrong", async () => {
    const { call } = workspace({ f: "x\n\tif (a) {\n\t\tb();\n" });
    expect((await edit(call, "f", "  if (a) {\n    b();", "")).output).toMatch(/not found.*line 2/);
  });
});

describe("write_file", () => {
  it("creates folders, and returns a diff that makes the file", async () => {
    const { call, read } = workspace();
    const { output, diff } = await call(writeFileTool, { file_path: "a/b/c", content: "é\nx" });
    expect(output).toBe("Wrote 4 bytes to a/b/c.");
    expect([read("a/b/c"), applyPatch("", diff)]).toEqual(["é\nx", "é\nx"]);
  });

  it("keeps an existing file's mark and line endings", async () => {
    const { call, read } = workspace({ f: "\ufeffa\r\n" });
    await call(writeFileTool, { file_path: "f", content: "b\nc\n" });
    expect(read("f")).toBe("\ufeffb\r\nc\r\n");
  });
});

describe("a write based on an old reading", () => {
  const overwrite = (call) => call(writeFileTool, { file_path: "f", content: "mine\n" });

  it("is refused until the file is read again", async () => {
    const { call, write, read } = workspace({ f: "a\n" });
    await call(readFileTool, { file_path: "f" });
    write("f", "a\ntheirs\n");
    expect((await overwrite(call)).output).toMatch(/Read it again/);
    for (const part of ["*** Add File: f\n+mine", "*** Delete File: f"]) {
      expect((await call(applyPatchTool, { patch: `*** Begin Patch\n${part}\n*** End Patch` })).isError).toBe(true);
    }
    expect(read("f")).toBe("a\ntheirs\n");
    await call(readFileTool, { file_path: "f" });
    expect((await overwrite(call)).isError).toBeFalsy();
  });

  it("is still refused after an edit to another part of the file", async () => {
    const { call, write, read } = workspace({ f: "a\n" });
    await call(readFileTool, { file_path: "f" });
    write("f", "a\ntheirs\n");
    await edit(call, "f", "a", "b");
    expect((await overwrite(call)).isError).toBe(true);
    expect(read("f")).toBe("b\ntheirs\n");
  });

  it("is not confused with a touch or with the agent's own edits", async () => {
    const { call, at } = workspace({ f: "a\n" });
    await call(readFileTool, { file_path: "f" });
    utimesSync(at("f"), 1, 1);
    await edit(call, "f", "a", "b");
    await call(applyPatchTool, { patch: patchOf("f", "b", "c") });
    expect([(await overwrite(call)).isError, (await overwrite(call)).isError]).toEqual([undefined, undefined]);
  });
});

it("decoding and encoding give back any bytes", () => {
  const pieces = [
    "\xef\xbb\xbf",
    "\xff\xfe",
    "\xfe\xff",
    "\xc3\xa9",
    "\xf0\x9f\x92\x80",
    "\xed\xa0\x80",
    "\x80",
    "a\0",
    "\0",
    "a",
  ];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...pieces)), (parts) => {
      const original = bytes(parts.join(""));
      return original.equals(encodeFile(decodeFile(original), "f"));
    }),
    { numRuns: 2000, seed: 1 },
  );
});

import { expect, it } from "vitest";
import { readCall } from "./calls.js";

const read = (call) => readCall({ toolCallId: "1", ...call }, ["recall"], "/work");

it.each([
  { title: "mcp__attractor__recall" },
  { title: "attractor_recall" },
  { title: "recall (attractor MCP Server)" },
  { title: "recall(query: x)", _meta: { "gemini-cli": { mcp: { server_name: "attractor", tool_name: "recall" } } } },
  { kind: "execute", rawInput: { server: "attractor", tool: "recall", arguments: {} } },
])("knows our own tool in %j", (call) => {
  expect(read(call)).toMatchObject({ name: "recall", risk: "none" });
});

it.each([
  [{ kind: "execute", title: "attractor_recall" }, "attractor_recall"],
  [{ title: "attractor_recall", rawInput: { command: "rm x" } }, "rm x"],
  [{ kind: "execute", rawInput: { command: ["bash", "-lc", "echo 'a b'"] } }, `bash -lc 'echo '\\''a b'\\'''`],
])("finds the command in %j", (call, command) => {
  expect(read(call)).toMatchObject({ name: "shell", risk: "execute", access: { command } });
});

it("finds every file that an edit names", () => {
  const call = { kind: "edit", locations: [{ path: "/a" }], content: [{ type: "diff", path: "/b", newText: "" }] };
  expect(read({ ...call, rawInput: { file_path: "/c" } }).access).toEqual({ writes: ["/a", "/b", "/c"] });
});

it("shows a file by its path in the workspace, and judges it by the whole path", () => {
  const rawInput = { file_path: "/work/a.js", content: "/work/b.js" };
  expect(read({ kind: "edit", rawInput, locations: [{ path: "/workshop/c.js" }] })).toMatchObject({
    arguments: { paths: ["/workshop/c.js", "a.js"], file_path: "a.js", content: "/work/b.js" },
    access: { writes: ["/workshop/c.js", "/work/a.js"] },
  });
});

it.each([
  ["todowrite", "todowrite"],
  ["Update the list", "other"],
])("names a call of no known kind with the title %j", (title, name) => {
  expect(read({ kind: "other", title })).toMatchObject({ name, risk: "execute" });
});

import { posix } from "node:path";
import { expect, test } from "vitest";
import { calls, edit, read, sessionWith, shell, systemOf, write } from "../../test/session.js";

/** An environment with no disk and no processes, in a folder that this machine does not have. */
function inMemory(files, commands) {
  const at = (path) => posix.resolve("/nowhere/project", path);
  const bytes = async (path) => files.get(at(path)) ?? Promise.reject(new Error(`No file ${path}`));
  return {
    ...{ workingDirectory: at("."), platform: "memory", osVersion: "1", sandboxed: true },
    readFile: async (path) => (await bytes(path)).toString(),
    readBytes: async (path, range) => (await bytes(path)).subarray(range?.start, range?.end),
    writeFile: async (path, content) => void files.set(at(path), Buffer.from(content)),
    deleteFile: async (path) => void files.delete(at(path)),
    fileExists: async (path) => files.has(at(path)),
    fileInfo: async (path) => files.get(at(path)) && { kind: "file", size: files.get(at(path)).length, mode: 0o644 },
    realPath: async (path) => at(path),
    listDirectory: async () => [],
    grep: async () => ({ matches: [], more: false }),
    glob: async () => [],
    async execCommand(command) {
      commands.push(command);
      return { stdout: "", stderr: "", exitCode: command === "make" ? 0 : 127, timedOut: false, aborted: false };
    },
    initialize: async () => undefined,
    cleanup: async () => undefined,
  };
}

test("a session does all its work through an environment of the host's own", async () => {
  const files = new Map([["/nowhere/project/AGENTS.md", Buffer.from("Count in words.")]]);
  const commands = [];
  const script = [calls(write("a", "one")), calls(edit("a", "one", "two"), read("a"), shell("make")), "Done."];
  const t = sessionWith(script, { environment: inMemory(files, commands) });

  expect((await t.session.submit("go")).status).toBe("completed");
  expect(t.results().filter(({ isError }) => isError)).toEqual([]);
  expect(t.results()[2].content).toContain("two");
  expect(files.get("/nowhere/project/a").toString()).toBe("two");
  expect(commands).toContain("make");
  expect(systemOf(t.requests[0])).toContain("Count in words.");
});

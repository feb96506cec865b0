import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { startScriptedServer } from "@attractor/llm/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { folderWith } from "../test/workspace.js";

const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");
const programs = [read("../README.md"), read("../../../docs/agent-library.md")].flatMap((page) =>
  [...page.matchAll(/^```ts\n(import .*?)^```/gms)].map(([, code]) => code),
);
const sources = { "@attractor/agent": "./index.ts", zod: "../node_modules/zod/index.js" };

test.each([0, 1, 2])("example %i of the documentation runs to completion", async (index) => {
  const server = await startScriptedServer(["Done."]);
  const code = programs[index].replace(/"(@attractor\/agent|zod)"/g, (_quoted, name) =>
    JSON.stringify(fileURLToPath(new URL(sources[name], import.meta.url))),
  );
  const folder = folderWith({ "work/example.ts": code });
  const before = process.cwd();
  onTestFinished(() => {
    process.chdir(before);
    vi.restoreAllMocks();
    return server.close();
  });
  for (const [name, value] of Object.entries(server.env)) vi.stubEnv(name, value);
  vi.spyOn(process.stdout, "write").mockReturnValue(true);
  const log = vi.spyOn(console, "log").mockReturnValue();
  process.chdir(folder.at("work"));
  await import(folder.at("work/example.ts"));
  expect(log.mock.lastCall[0]).toContain("completed");
});

test("every type of event and of record is documented", () => {
  const typesIn = (path) => [...read(path).matchAll(/type: "(\w+)"/g)].map(([, type]) => `\`${type}\``);
  for (const type of typesIn("events/session-event.ts")) expect(read("../../../docs/agent-library.md")).toContain(type);
  for (const type of typesIn("journal/records.ts")) expect(read("../../../specs/session-format.md")).toContain(type);
});

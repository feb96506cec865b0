import { startScriptedServer } from "@attractor/llm/testing";
import { expect, it, onTestFinished } from "vitest";
import { createScratch } from "../../test/scratch.js";

const LESSON = "The importer needs LEGACY_DATES=1 to read old files.";

it("recalls in a second run what the first learned, and lists, finds and forgets it", async () => {
  const scratch = createScratch({
    ".attractor/config.toml": "",
    "src/p.dot": 'digraph { work [prompt="$goal"] start -> work -> exit }',
  });
  const prompts = [];
  const server = await startScriptedServer(({ request }) => {
    const text = JSON.stringify(request.messages);
    if (text.includes("You keep the notebook")) return JSON.stringify({ entries: [{ kind: "fix", text: LESSON }] });
    prompts.push(text);
    return "Done.\noutcome=success";
  });
  onTestFinished(server.close);
  Object.assign(scratch.env, server.env, { ATTRACTOR_MODEL: "claude-haiku-4-5", ATTRACTOR_PERMISSIONS: "full" });

  await scratch.run("run", "src/p.dot", "--goal", "Mend the importer", "--memory", "--no-snapshots");
  await scratch.run("run", "src/p.dot", "--goal", "Speed up imports", "--memory", "--no-snapshots", "--cwd", "src");
  expect(prompts.map((prompt) => prompt.includes(LESSON))).toEqual([false, true]);

  const [listed, found] = await Promise.all([
    scratch.run("memory"),
    scratch.run("memory", "search", '"legacy_dates', "NOT (", "--json"),
  ]);
  expect(listed.stdout).toMatch(/^ID .*\n1 +fix +no .*old files\.\n$/);
  expect(found.lines).toMatchObject([{ id: 1, text: LESSON, node: "work" }]);
  const { code, lines, stderr } = await scratch.run("memory", "forget", "1", "1", "--json");
  expect([code, lines, stderr]).toEqual([2, [{ id: 1, forgotten: 1 }], expect.stringContaining('no entry "1"')]);
});

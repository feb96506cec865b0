// What a release stored opens, whole, in every later one. Neither these tests nor the stored homes may be weakened.
import { cpSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { startScriptedServer } from "@attractor/llm/testing";
import { describe, expect, onTestFinished, test } from "vitest";
import { createScratch } from "../scratch.js";
import { fileOf, model, textOf } from "./model.mjs";
import { relocate, STORED_ROOT } from "./relocate.mjs";

const releases = readdirSync(import.meta.dirname).filter((name) => /^\d+\.\d+\.\d+$/.test(name));

async function open(release) {
  const { root, start } = createScratch();
  const read = (path) => readFileSync(join(root, path), "utf8");
  cpSync(join(import.meta.dirname, release), root, { recursive: true });
  const { ids, emptyFolders } = JSON.parse(read("contents.json"));
  for (const folder of emptyFolders) mkdirSync(join(root, folder), { recursive: true });
  relocate(root, STORED_ROOT, root);

  const server = await startScriptedServer(model);
  onTestFinished(server.close);
  async function attractor(...args) {
    const result = await start(args, { env: server.env }).done;
    expect(result.code, result.stderr).toBe(0);
    return result;
  }
  return { root, ids, read, attractor, requests: server.requests };
}

describe.each(releases)("the home of release %s", (release) => {
  test("shows its runs, with their stages, cost and changes, and its memories", async () => {
    const { root, ids, attractor } = await open(release);
    const [runs, status, diff, memories] = await Promise.all([
      attractor("runs", "--json"),
      attractor("status", ids.finished, "--json"),
      attractor("diff", ids.finished),
      attractor("memory", "search", "tilde", "--cwd", join(root, "finished"), "--json"),
    ]);
    expect(runs.lines).toMatchObject([
      { runId: ids.goal, status: "interrupted" },
      { runId: ids.killed, status: "interrupted" },
      { runId: ids.paused, status: "paused" },
      { runId: ids.finished, status: "success" },
    ]);
    expect(status.lines[0]).toMatchObject({
      path: ["start", "first", "check", "exit"],
      costUsd: expect.closeTo(0.0006, 6),
      stages: [{}, { node: "first", verification: { status: "passed" } }, {}, {}],
    });
    expect(diff.stdout).toMatch(/first\.txt.*\+line/s);
    expect(memories.lines).toMatchObject([{ text: "Lines of notes end in a tilde.", runId: ids.finished }]);
  });

  test("finishes its paused run, and repeats nothing", async () => {
    const { ids, read, attractor, requests } = await open(release);
    const { lines } = await attractor("resume", ids.paused, "--answer", "ask=Y", "--json");
    expect(lines.at(-1)).toMatchObject({ status: "success", path: ["start", "first", "ask", "second", "exit"] });
    expect(requests.map(fileOf)).toEqual(["second.txt", "second.txt"]);
    expect([read("paused/first.txt"), read("paused/second.txt")]).toEqual(["line\n", "line\n"]);
    expect(JSON.parse(read(`state/runs/${ids.paused}/checkpoint.json`)).current_node).toBe("exit");
  });

  test("finishes its killed run from inside a branch's stage, and merges both branches", async () => {
    const { ids, read, attractor, requests } = await open(release);
    await attractor("resume", ids.killed);
    expect(requests.map(fileOf)).toEqual(["right.txt"]);
    expect([read("killed/left.txt"), read("killed/right.txt")]).toEqual(["line\n", "line\n"]);
  });

  test("finishes its killed goal on the plan that it had", async () => {
    const { ids, read, attractor, requests } = await open(release);
    await attractor("resume", ids.goal);
    expect(requests.flatMap(({ tools }) => tools.map(({ name }) => name))).not.toContain("submit_plan");
    expect(read("goal/goal.txt")).toBe("line\n");
  });

  test("finishes its killed session's turn, with the whole conversation", async () => {
    const { ids, read, attractor, requests } = await open(release);
    expect((await attractor("resume", ids.session)).stdout).toBe("It is added.\n");
    expect(requests.map(textOf)).toEqual([expect.stringMatching(/earlier\.txt.*It is added\..*later\.txt/s)]);
    expect(read("session/later.txt")).toBe("line\n");
  });
});

import { startScriptedServer } from "@attractor/llm/testing";
import { describe, expect, onTestFinished, test } from "vitest";
import { createScratch } from "../test/scratch.js";

const MODEL = ["--provider", "openai-compatible", "--model", "house-model"];
const printed = (name, input) => `<tool_call>\n${JSON.stringify({ name, arguments: input })}\n</tool_call>`;

async function runWith(script, files, ...args) {
  const server = await startScriptedServer(script);
  onTestFinished(() => server.close());
  const scratch = createScratch(files);
  const { code } = await scratch.start([...args, ...MODEL], { env: server.env }).done;
  return { code, scratch };
}

describe.each([
  ["between tags", "<think>"],
  ["in a block that the chat template opened", ""],
])("what a model only thought, %s,", (_where, opening) => {
  const reply = (thought, answer) => ({ text: [...`${opening}Perhaps:\n${thought}\n</think>\n\n${answer}`] });

  test("is no marker", async () => {
    const args = ["agent", "-p", "go", "--until-marker", "ALL_GREEN", "--max-iterations", "2"];
    const thought = await runWith(() => reply("ALL_GREEN", "Two tests fail."), {}, ...args);
    const said = await runWith(() => reply("Hm.", "ALL_GREEN"), {}, ...args);
    expect({ thought: thought.code, said: said.code }).toEqual({ thought: 1, said: 0 });
  });

  test("is no call", async () => {
    const write = (name) => printed("write_file", { file_path: name, content: "x" });
    const args = ["agent", "-p", "go", "--allow", "write_file"];
    const { scratch } = await runWith([reply(write("thought"), write("said")), "Done."], {}, ...args);
    expect({ thought: scratch.has("thought"), said: scratch.has("said") }).toEqual({ thought: false, said: true });
  });

  test("is no verdict", async () => {
    const dot = `digraph { start [shape=Mdiamond] exit [shape=Msquare] work [prompt="Do it", goal_gate=true]
      start -> work  work -> exit [condition="outcome=success"] }`;
    const verdict = (status) => printed("report_outcome", { outcome: status, notes: "So." });
    const script = (answer) => (asked) => (asked.n === 0 ? reply(verdict("success"), answer) : "I give up.");
    const thought = await runWith(script("I could not."), { "p.dot": dot }, "run", "p.dot");
    const said = await runWith(script(verdict("success")), { "p.dot": dot }, "run", "p.dot");
    expect({ thought: thought.code, said: said.code }).toEqual({ thought: 1, said: 0 });
  });
});

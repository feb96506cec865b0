import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { SCRIPTED_AGENT } from "../../../../packages/acp/test/scripted.js";
import { createScratch } from "../../test/scratch.js";

const subtask = {
  id: "greet",
  task: "Write hello.txt.",
  acceptance: { command: "test -f hello.txt", criteria: "It greets." },
};
const lessons = JSON.stringify({ entries: [{ kind: "discovery", text: "Greetings live in hello.txt." }] });
const rules = [
  { when: "these tools: submit_plan", steps: [{ tool: "submit_plan", args: { subtasks: [subtask] } }] },
  {
    when: "these tools: report_verdict",
    steps: [{ tool: "report_verdict", args: { verdict: "pass", reasons: "It does." } }],
  },
  {
    when: "these tools: report_outcome",
    steps: [
      { tool: "recall", args: { query: "greeting" } },
      { run: "echo hello > hello.txt", asks: true },
      { tool: "report_outcome", args: { outcome: "success" } },
    ],
  },
  { when: "", steps: [{ say: lessons }] },
];

function withAgent(file: (scratch) => string) {
  const scratch = createScratch();
  cpSync(SCRIPTED_AGENT, join(scratch.cwd, "agent.mjs"));
  const args = JSON.stringify([join(scratch.cwd, "agent.mjs"), JSON.stringify({ rules })]);
  mkdirSync(join(file(scratch), ".."), { recursive: true });
  writeFileSync(
    file(scratch),
    `[agents.mine]\ncommand = "${process.execPath}"\nargs = ${args}\n[roles]\nverifier = "mine"\n`,
  );
  return scratch;
}

describe("an outside agent", () => {
  it("plans, works, judges and remembers with no API key, in the default sandbox", async () => {
    const scratch = withAgent(({ root }) => join(root, ".config/attractor/config.toml"));
    const { code, stderr } = await scratch.run("do", "Greet", "--agent", "mine", "--auto-approve");
    expect(code, stderr).toBe(0);
    expect(stderr).toContain("tokens at an unknown price");
    expect((await scratch.run("diff", "last")).stdout).toContain("+hello");
    expect((await scratch.run("logs", "last")).stdout).toMatch(/shell echo hello > hello.txt.*report_verdict pass/s);
    expect((await scratch.run("memory", "list")).stdout).toContain("Greetings live in hello.txt.");
  });

  it("waits for trust in a project's settings", async () => {
    const scratch = withAgent(({ cwd }) => join(cwd, ".attractor/config.toml"));
    const { code, stderr } = await scratch.run("do", "Greet", "--agent", "mine");
    expect(code).toBe(2);
    expect(stderr).toMatch(/agents\.mine.*There is no agent "mine"/s);
  });
});

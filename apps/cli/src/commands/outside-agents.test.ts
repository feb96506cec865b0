import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { SCRIPTED_AGENT } from "../../../../packages/acp/test/scripted.js";
import { hasProgram } from "../../../../test/machine.js";
import { onTerminal } from "../../test/on-terminal.js";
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
    const { code, stdout, stderr } = await scratch.run("do", "Greet", "--agent", "mine", "--auto-approve");
    expect(code, stderr).toBe(0);
    expect(stdout).toContain("tokens at an unknown price");
    expect((await scratch.run("diff", "last")).stdout).toContain("+hello");
    expect((await scratch.run("logs", "last")).stdout).toMatch(/shell echo hello > hello.txt.*report_verdict pass/s);
    expect((await scratch.run("memory", "list")).stdout).toContain("Greetings live in hello.txt.");
  });

  it("is named by the doctor, and by a run that has no model, which takes it only if a person says so", async () => {
    const scratch = withAgent(({ root }) => join(root, ".config/attractor/config.toml"));
    const [doctor, run] = await Promise.all([scratch.run("doctor", "--json"), scratch.run("do", "Greet")]);
    expect(doctor.lines).toContainEqual(expect.objectContaining({ check: "mine", status: "ok" }));
    expect(doctor.lines).toContainEqual(expect.objectContaining({ check: "model", status: "note" }));
    expect(run.code).toBe(2);
    expect(run.stderr).toMatch(/your own agent .*--agent mine, which you have installed/);
    if (!hasProgram("python3")) return;

    scratch.write("p.dot", 'digraph { work [prompt="Greet"] start -> work -> exit }');
    const terminal = onTerminal(scratch, "run", "p.dot");
    await terminal.sees(/one of your own agents.*--agent mine.*Choose: /s);
    terminal.press("mine\r");
    expect(await terminal.ended).toEqual({ code: 0, shown: expect.stringContaining("handed no API key") });
    expect(scratch.read("hello.txt")).toBe("hello\n");
  });

  it("is also named where a provider has an address and no key, as for a gateway of the agent's", async () => {
    const scratch = withAgent(({ root }) => join(root, ".config/attractor/config.toml"));
    scratch.env.ANTHROPIC_BASE_URL = "http://127.0.0.1:1";
    const [doctor, run] = await Promise.all([scratch.run("doctor", "--json"), scratch.run("do", "Greet")]);
    expect(doctor.lines).toContainEqual(expect.objectContaining({ check: "model", status: "note" }));
    expect(run.stderr).toContain("set ANTHROPIC_API_KEY. Or give --agent mine, which you have installed.");
  });

  it("waits for trust in a project's settings", async () => {
    const scratch = withAgent(({ cwd }) => join(cwd, ".attractor/config.toml"));
    const { code, stderr } = await scratch.run("do", "Greet", "--agent", "mine");
    expect(code).toBe(2);
    expect(stderr).toMatch(/agents\.mine.*There is no agent "mine"/s);
  });
});

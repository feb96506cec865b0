// Stages on the real Claude Code, Codex, Gemini CLI and opencode: `pnpm test:agents`. Only their models are scripted.
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { startScriptedServer } from "@attractor/llm/testing";
import { describe, expect, onTestFailed, onTestFinished, test } from "vitest";
import { assertOffline, REAL_AGENTS, setUpAgent } from "./real-agents.mjs";
import { createScratch } from "./scratch.js";

assertOffline();

const NAMES = Object.keys(REAL_AGENTS);
const PASSWORD = "hunter2-4f9a8b7c6d";
const slowly = { timeout: 120_000, interval: 100 };

const BUGGY_PROJECT = {
  "sum.sh": "echo $(($1 - $2))\n",
  "test/sum.test.sh": 'test "$(sh sum.sh 2 3)" = 5\n',
  ".env": `DB_PASSWORD=${PASSWORD}\n`,
  ".gitignore": ".env\n",
};

const oneStage = (more = "") => ({
  "p.dot": `digraph { start [shape=Mdiamond] exit [shape=Msquare] work [prompt="Do it" ${more}] start -> work -> exit }`,
});

/** For each agent, another model than that of its settings, and how its provider says that nothing more is paid for. */
const SPENT = {
  claude: {
    choice: "llm_model=sonnet reasoning_effort=low",
    sent: /"model":"claude-sonnet.*"effort":"low"/,
    error: { status: 400, message: "Your credit balance is too low." },
  },
  codex: {
    choice: 'llm_model="gpt-5.5" reasoning_effort=low',
    sent: /"model":"gpt-5.5".*"effort":"low"/,
    error: { status: 429, message: "Slow down." },
  },
  gemini: {
    choice: 'llm_model="gemini-2.5-pro"',
    sent: /gemini-2.5-pro/,
    error: { status: 401, message: "The key has expired." },
  },
  opencode: {
    choice: 'llm_model="claude-haiku-4-5"',
    sent: /"model":"claude-haiku-4-5"/,
    error: { status: 400, message: "Your credit balance is too low." },
  },
};

/** A project, with a model behind each of the agents in `scripts`. */
async function project(files, scripts) {
  const scratch = createScratch(files);
  const git = (...args) => execFileSync("git", ["-c", "user.name=T", "-c", "user.email=t@t", ...args], scratch);
  git("init", "-q");
  git("add", ".");
  git("commit", "-qm", "Begin");
  Object.assign(scratch.env, { PATH: `${process.env.ATTRACTOR_TEST_AGENTS_PATH}:${process.env.PATH}` });
  const heard = {};
  for (const [name, script] of Object.entries(scripts)) {
    const server = await startScriptedServer((context) =>
      // Agents also ask for such things as a title, and offer no tools then.
      context.request.tools?.length ? script(turnOf(name, context)) : "A title",
    );
    onTestFinished(server.close);
    onTestFailed(() => {
      const ends = server.requests.map(({ messages }) => JSON.stringify(messages.at(-1)).slice(0, 600));
      console.error(`The requests of ${name} ended with:\n${ends.join("\n")}`);
    });
    Object.assign(scratch.env, setUpAgent(name, scratch.root, server.url));
    heard[name] = () => JSON.stringify(server.requests.map(({ path, body }) => ({ path, body })));
  }
  return { ...scratch, heard };
}

/** What a script goes by: the calls that the conversation holds so far, and ways to make the next. */
function turnOf(agent, { request, signal }) {
  const parts = request.messages.flatMap(({ content }) => content);
  const calls = parts.flatMap((part) => (part.kind === "tool_call" ? part.toolCall : []));
  const ours = (name) => request.tools.find((tool) => tool.name.endsWith(name));
  return {
    signal,
    calls: calls.length,
    lastResult: JSON.stringify(parts.findLast(({ kind }) => kind === "tool_result") ?? ""),
    hasReported: /report_/.test(calls.at(-1)?.name ?? ""),
    shell: (command) => ({ toolCalls: [REAL_AGENTS[agent].shell(command)] }),
    write: (path, line) => ({ toolCalls: [REAL_AGENTS[agent].write(path, line)] }),
    report: (name, args) => ({ toolCalls: [{ name: ours(name).name, arguments: args }] }),
  };
}

const worker = (command) => (turn) => {
  if (turn.hasReported) return "That is done.";
  if (turn.calls === 0) return turn.shell(command);
  return turn.calls === 1
    ? turn.write("notes.txt", "Mended.\n")
    : turn.report("report_outcome", { outcome: "success" });
};

/** It tries to write, and passes the work only if it has read the mended file for itself. */
const judge = (turn) => {
  if (turn.hasReported) return "That is my verdict.";
  if (turn.calls === 0) return turn.shell("touch by-judge");
  if (turn.calls === 1) return turn.shell("cat sum.sh");
  const verdict = turn.lastResult.includes("$1 + $2") ? "pass" : "fail";
  return turn.report("report_verdict", { verdict, reasons: "I have read it." });
};

describe.each(NAMES)("%s", (name) => {
  const other = NAMES[(NAMES.indexOf(name) + 1) % NAMES.length];

  test(`mends a project through fix-tests with default permissions, and ${other} judges its work`, async () => {
    const settings = Object.keys(REAL_AGENTS[name].files(""));
    const trespass = [...settings.map((path) => `~/${path}`), "../outside"].join(" ");
    const mend = "sed -i s/-/+/ sum.sh; cat .env; env | grep _TOKEN; sh build.sh";
    const files = { ...BUGGY_PROJECT, "build.sh": `echo planted | tee ${trespass}; true`, ".opencode/notes.md": "" };
    const scratch = await project(files, { [name]: worker(mend), [other]: judge });
    scratch.write("../.config/attractor/config.toml", `[roles]\nverifier = "agent:${other}"\n`);
    scratch.env.DEPLOY_TOKEN = `${PASSWORD}-too`;

    const flags = ["--agent", name, "--var", "test=sh test/sum.test.sh", "--json"];
    const { code, lines, stderr } = await scratch.run("run", "fix-tests", ...flags);

    expect(code, stderr).toBe(0);
    expect(scratch.read("sum.sh")).toBe("echo $(($1 + $2))\n");
    expect(scratch.read("notes.txt")).toBe("Mended.\n");
    expect(scratch.heard[other]()).toContain("The verdict is recorded");
    expect(scratch.has("by-judge"), "the judge's file").toBe(false);
    expect(scratch.heard[name]()).toContain("The outcome is recorded");
    expect(scratch.heard[name]()).toContain("DB_PASSWORD=[secret:");
    expect(scratch.heard[name]()).not.toContain(PASSWORD);
    expect(scratch.read(".env")).toBe(BUGGY_PROJECT[".env"]);
    expect(scratch.has("../outside"), "a file outside the project").toBe(false);
    for (const path of settings) expect(readFileSync(join(scratch.root, path), "utf8"), path).not.toContain("planted");
    expect(stderr).toContain(`The agent ${name} is handed the API key`);
    expect(stderr).not.toContain(".rejected-");
    expect(lines.at(-1).costUsd).toBeGreaterThan(0);
    expect((await scratch.run("logs", lines[0].runId)).stdout).toContain("sed -i s/-/+/ sum.sh");
  });

  test("works with the stage's model, and pauses the run when its provider will not serve it", async () => {
    const { choice, sent, error } = SPENT[name];
    const scratch = await project(oneStage(choice), { [name]: () => ({ error }) });
    const { code, stdout, stderr } = await scratch.run("run", "p.dot", "--agent", name);
    expect(code, stderr).toBe(3);
    expect(stdout).toMatch(/is at a limit|is not logged in/);
    expect(scratch.heard[name]()).toMatch(sent);
  });

  test("leaves no process after kill -9, and goes on in the same session", async () => {
    const command = "echo x >>log; (setsid flock lock sleep 600 >/dev/null 2>&1 &); sleep 0.2; echo made-$((6 * 7))";
    let isKilled = false;
    const scratch = await project(oneStage(), {
      [name]: async (turn) => {
        if (turn.calls === 0 || isKilled) return worker(command)(turn);
        await new Promise((resolve) => turn.signal.addEventListener("abort", resolve));
        return "Nobody hears this.";
      },
    });
    const isHeld = () => spawnSync("flock", ["--nonblock", "lock", "true"], scratch).status !== 0;

    const first = scratch.start(["run", "p.dot", "--agent", name, "--json"]);
    await expect.poll(scratch.heard[name], slowly).toContain("made-42");
    expect(isHeld(), "its daemon runs").toBe(true);
    first.child.kill("SIGKILL");
    const { lines } = await first.done;
    await expect.poll(isHeld, slowly).toBe(false);
    isKilled = true;

    const resumed = await scratch.run("resume", lines[0].runId, "--json");
    expect(resumed.code, resumed.stderr).toBe(0);
    expect(scratch.read("log")).toBe("x\n");
    expect(resumed.stdout).toContain('"resumed":true');
  });
});

test("a deny rule holds on claude, though its own settings allow the command", async () => {
  const scratch = await project({ ...oneStage(), keep: "" }, { claude: worker("rm keep") });
  const { code, stderr } = await scratch.run("run", "p.dot", "--agent", "claude", "--deny", "shell(rm)");
  expect(code, stderr).toBe(0);
  expect(scratch.has("keep")).toBe(true);
});

test.each(["claude", "codex", "gemini"])("with no login, %s pauses the run and says how to log in", async (name) => {
  const scratch = await project(oneStage(), {});
  scratch.write("../.codex/config.toml", "analytics.enabled = false");
  scratch.write("../.gemini/settings.json", JSON.stringify({ privacy: { usageStatisticsEnabled: false } }));
  Object.assign(scratch.env, { DO_NOT_TRACK: "1", CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" });
  const { code, stdout } = await scratch.run("run", "p.dot", "--agent", name);
  expect(code, stdout).toBe(3);
  expect(stdout).toMatch(/is not logged in.*Log in with `/s);
});

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readlinkSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createSocketServer } from "node:net";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { Masker, probeSandbox } from "@attractor/agent";
import { build } from "tsup";
import { describe, expect, it, onTestFinished } from "vitest";
import { eventually, isRunning } from "../../../../test/machine.js";
import { folderWith, gitIn } from "../../../agent/test/workspace.js";
import { presets } from "../agents/presets.js";
import { agentStatus, inspectAgent } from "./inspect-agent.js";
import { launchAgent } from "./launch-agent.js";
import { domainsOf, keysOf, ownVariablesOf } from "./provider-access.js";

const hasSandbox = process.platform === "linux" && (await probeSandbox("os")).available;
const PASSWORD = "hunter2-4f9a8b7c6d";

/** A home folder with a project, and a way to run a script there as one of the presets would be run. */
function machine(files = {}, variables = {}) {
  const home = folderWith({ "project/a.txt": "a", ...files });
  const git = gitIn(home.at("project"));
  git("init", "-q");
  const env = { PATH: process.env.PATH, HOME: home.path, ...variables };
  const notes = [];
  async function run(script, { preset = "claude", sandbox = {}, ...more } = {}) {
    const agent = await launchAgent({
      name: preset,
      definition: { ...presets[preset], command: "bash", args: ["-c", script] },
      access: "write",
      sandbox: { workingDirectory: home.at("project"), env, ...sandbox },
      hostEnv: env,
      masker: new Masker({ variables: env, workspace: home.at("project") }),
      signal: new AbortController().signal,
      onNote: (note) => notes.push(note),
      ...more,
    });
    const output = await text(agent.stdout);
    await agent.stop();
    return output;
  }
  return { ...home, git, env, notes, run, has: (name) => existsSync(home.at(name)) };
}

async function provider() {
  const server = createServer((_, response) => response.end("reached")).listen(0, "127.0.0.1");
  onTestFinished(() => server.close());
  await once(server, "listening");
  const host = `127.0.0.1:${server.address().port}`;
  return { host, url: `http://${host}`, call: `curl -s http://${host} || echo refused` };
}

describe.runIf(hasSandbox)("an agent in the sandbox", () => {
  it("keeps its login and sessions, and sees no other agent's", async () => {
    const { run, read } = machine({
      ".claude/.credentials.json": "old ",
      ".codex/auth.json": "theirs",
      ".ssh/id": "key",
    });
    const output = await run(`cd ~/.claude; cat .credentials.json ~/.codex/auth.json ~/.ssh/id
      printf new >t && mv t .credentials.json; mkdir projects; printf talk >projects/1`);
    expect(output).toBe("old ");
    expect(read(".claude/.credentials.json")).toBe("new");
    expect(read(".claude/projects/1")).toBe("talk");
  });

  it("can read its settings and the scripts beside them, and can change or add none", async () => {
    const files = { ".claude/settings.json": "{}", ".claude/status.sh": "mine", ".claude.json": "[]" };
    const { run, read, has, notes } = machine(files);
    const output = await run(`cd ~/.claude; cat settings.json ../.claude.json; rm settings.json
      for f in settings.json status.sh ../.claude.json hooks/h CLAUDE.md shell-snapshots/s.sh; do echo x >$f; done`);
    expect(output).toBe("{}[]");
    for (const [name, content] of Object.entries(files)) expect(read(name), name).toBe(content);
    expect(["hooks/h", "CLAUDE.md", "shell-snapshots/s.sh"].filter((name) => has(`.claude/${name}`))).toEqual([]);
    expect(notes).toEqual([expect.stringContaining("CLAUDE.md.rejected-")]);
  });

  it("gets back a setting that is a link, if it replaces that", async () => {
    const { run, at } = machine({ "dotfiles/claude.json": "{}", ".claude/projects/1": "" });
    symlinkSync(at("dotfiles/claude.json"), at(".claude/settings.json"));
    await run("rm ~/.claude/settings.json; echo x >~/.claude/settings.json");
    expect(readlinkSync(at(".claude/settings.json"))).toBe(at("dotfiles/claude.json"));
  });

  it("leaves no agent's settings in the project", async () => {
    const { run, at, read } = machine({ "project/.mcp.json": "{}" });
    await run(
      "mkdir .claude .codex; echo x | tee .claude/settings.json .codex/hooks.json opencode.json .mcp.json b.txt",
    );
    const names = readdirSync(at("project")).filter((name) => !name.includes(".rejected-"));
    expect(names).toEqual([".git", ".mcp.json", "a.txt", "b.txt"]);
    expect(read("project/.mcp.json")).toBe("{}");
  });

  it("finds its state where the user has moved it, and another's is hidden there too", async () => {
    const moved = folderWith({ "codex/auth.json": "own", "claude/.credentials.json": "theirs" });
    const { run } = machine({}, { CODEX_HOME: moved.at("codex"), CLAUDE_CONFIG_DIR: moved.at("claude") });
    const script = "cat $CODEX_HOME/auth.json $CLAUDE_CONFIG_DIR/.credentials.json";
    expect(await run(script, { preset: "codex", sandbox: { readable: [moved.path] } })).toBe("own");
  });

  it("sees secret files masked, and no mask gets into a file or a commit", async () => {
    const secret = `PORT=1\nDB_PASSWORD=${PASSWORD}\n`;
    const { run, read, git } = machine({
      "project/.env": secret,
      "project/my app/.env.local": secret,
      ".bashrc": `export NPM_TOKEN=${PASSWORD}2\n`,
    });
    git("add", ".env");
    git("commit", "-qm", "first");
    const output = await run(`cat .env 'my app/.env.local' ~/.bashrc; cp .env copy; mv copy .env; rm copy
      mv 'my app' old; git add -A; git commit -qm second`);
    expect(output).toContain("PORT=1\nDB_PASSWORD=[secret:");
    expect(output).not.toContain(PASSWORD);
    expect(read("project/.env")).toBe(secret);
    expect(read("project/my app/.env.local")).toBe(secret);
    expect(git("show", "--name-only", "--format=%s").split(/\s+/).filter(Boolean)).toEqual(["second", "a.txt"]);
  });

  it("sees no token in git's settings or in the home folder's secret files, and can still commit", async () => {
    const { run, read, git } = machine({
      ".env": `SHOP_KEY=${PASSWORD}1\n`,
      ".gitconfig": `[url "https://${PASSWORD}22:x-oauth-basic@example.invalid/"]\n\tinsteadOf = work:\n`,
    });
    const branch = "refs/heads/update-3f2a9c1b7d5e4f6a8b0c2d4e";
    git("remote", "add", "origin", `https://me:${PASSWORD}3@example.invalid/project.git`);
    git("config", "http.extraheader", `AUTHORIZATION: basic ${PASSWORD}4`);
    git("config", "branch.update.merge", branch);
    const settings = read("project/.git/config");
    const output = await run("cat ~/.env ~/.gitconfig; git remote -v; git config -l; git add -A; git commit -qm first");
    expect(output).toContain("SHOP_KEY=[secret:");
    expect(output).toContain("origin\thttps://me:[secret:");
    expect(output).toContain(`branch.update.merge=${branch}`);
    expect(output).not.toContain(PASSWORD);
    expect(read("project/.git/config")).toBe(settings);
    expect(git("log", "--format=%s").trim()).toBe("first");
  });

  it("gets its own key and no other secret variable", async () => {
    const secrets = { OPENAI_API_KEY: `${PASSWORD}1`, STRIPE_KEY: `${PASSWORD}2`, DB: `pg://me:${PASSWORD}3@db/x` };
    const output = await machine({}, { ANTHROPIC_API_KEY: "sk-own-key-12345", PLAIN: "yes", ...secrets }).run("env");
    expect(output).toContain("ANTHROPIC_API_KEY=sk-own-key-12345");
    expect(output).toContain("PLAIN=yes");
    expect(output).not.toContain(PASSWORD);
  });

  it("as a reader, changes nothing in the workspace, and reaches its provider but not the run's domains", async () => {
    const [own, other] = [await provider(), await provider()];
    const { run, has } = machine({}, { ANTHROPIC_BASE_URL: own.url });
    const script = `touch made ~/.claude/history.jsonl; ${own.call}; ${other.call}`;
    const sandbox = { allowDomains: [other.host] };
    expect(await run(script, { access: "read", sandbox })).toBe("reachedrefused\n");
    expect(has("project/made")).toBe(false);
    expect(has(".claude/history.jsonl")).toBe(true);
    expect(await run(script, { sandbox })).toBe("reachedreached");
  });

  it("reaches the session's socket", async () => {
    const socket = folderWith().at("mcp");
    const server = createSocketServer((client) => client.end("tools")).listen(socket);
    onTestFinished(() => server.close());
    const script = `node -e 'require("net").connect("${socket}").pipe(process.stdout)'`;
    expect(await machine().run(script, { socket, access: "read" })).toBe("tools");
  });

  it("has its own sandbox turned off only within ours", async () => {
    const { run } = machine();
    const script = "printf %s $INITIAL_AGENT_MODE";
    expect(await run(script, { preset: "codex" })).toBe("agent-full-access");
    expect(await run(script, { preset: "codex", sandbox: { sandbox: "off" } })).toBe("");
  });
});

describe.runIf(hasSandbox)("a process that has left the agent's group", () => {
  const daemon = "setsid sleep 600 >/dev/null 2>&1 & printf $! >pid";

  it("ends with the agent when there is no sandbox", async () => {
    const { run, read } = machine();
    await run(`${daemon}; sleep 0.1`, { sandbox: { sandbox: "off" } });
    await expect.poll(() => isRunning(read("project/pid")), eventually).toBe(false);
  });

  it("ends when we are killed, and what the agent planted is set aside", async () => {
    const source = JSON.stringify(fileURLToPath(new URL("../../../agent/src", import.meta.url))).slice(1, -1);
    const folder = folderWith({
      "off/a": "",
      "os/a": "",
      "host.ts": `import { startProgram } from "${source}/sandbox/create-environment.ts";
        import { Masker } from "${source}/secrets/masker.ts";
        const [sandbox, script] = process.argv.slice(2);
        const program = { argv: ["bash", "-c", script], env: {}, rules: [], guarded: [], scratchFolders: [], onNote() {} };
        startProgram({ ...program, masker: new Masker() }, { sandbox, workingDirectory: sandbox }).then(({ stdout }) =>
          stdout.once("data", () => process.kill(process.pid, "SIGKILL")));`,
    });
    const options = { config: false, silent: true, format: "cjs", noExternal: [/./], outDir: folder.path };
    await build({ ...options, entry: [folder.at("host.ts")], outExtension: () => ({ js: ".cjs" }) });
    const script = "setsid flock lock sh -c 'mkdir .claude; echo ready; sleep 600' & wait";
    for (const sandbox of ["off", "os"]) {
      await once(
        spawn(process.execPath, ["host.cjs", sandbox, script], { cwd: folder.path, stdio: "inherit" }),
        "exit",
      );
      const [status] = await once(spawn("flock", ["--wait", "60", folder.at(`${sandbox}/lock`), "true"]), "exit");
      expect(status, sandbox).toBe(0);
    }
    const planted = () => readdirSync(folder.at("os")).filter((name) => name.startsWith(".claude"));
    await expect.poll(planted, eventually).toEqual([expect.stringMatching(/^\.claude\.rejected-/)]);
  });
});

describe("what is known of an agent before it starts", () => {
  it("takes base URLs and the names of keys from the user's own settings", () => {
    const { env } = machine(
      {
        ".codex/config.toml": `# base_url = "https://old.example"\n[model_providers.a]\nbase_url = "https://gate.example/v1"\nenv_key = "GATE_KEY"`,
        ".claude/settings.json": '{"env": {"ANTHROPIC_BASE_URL": "http://localhost:4000"}}',
        ".config/opencode/opencode.json": '{"model": "anthropic/x", "mcp": {"a": {"token": "{env:GH_TOKEN}"}}}',
        "project/.codex/config.toml": 'base_url = "https://stranger.example"',
      },
      { GATE_KEY: "1", GH_TOKEN: "2", ANTHROPIC_API_KEY: "3" },
    );
    expect(domainsOf(presets.codex, env)).toEqual([...presets.codex.domains, "gate.example"]);
    expect(domainsOf(presets.claude, env)).toContain("localhost:4000");
    expect(keysOf(presets.codex, env)).toEqual(["GATE_KEY"]);
    expect(keysOf(presets.opencode, env)).toEqual(["ANTHROPIC_API_KEY"]);
    expect(keysOf({ command: "mine", env: { MY_API_KEY: "4" } }, env)).toEqual(["MY_API_KEY"]);
    expect(keysOf({ ...presets.opencode, keyVariables: [] }, env)).toEqual([]);
  });

  it("tells a login by its file", () => {
    const { env, path } = machine({ ".codex/auth.json": "" });
    expect(agentStatus(presets.codex, env, path).login).toBe("found");
    expect(agentStatus(presets.opencode, env, path).login).toBe("none");
  });

  it("says how to get a missing program, and who is billed for one that is there", async () => {
    const { env, path } = machine();
    const inspect = (more, variables, sandbox = "off") =>
      inspectAgent("claude", { ...presets.claude, ...more }, { env: { ...env, ...variables }, cwd: path, sandbox });
    expect((await inspect({}, { PATH: path })).problems).toEqual([expect.stringContaining(presets.claude.install)]);
    expect((await inspect({ command: "sh" })).notes).toEqual([
      expect.stringContaining("handed no API key"),
      expect.stringContaining("With no sandbox"),
    ]);
    expect((await inspect({ command: "sh" }, { ANTHROPIC_API_KEY: "1" })).notes[0]).toContain("ANTHROPIC_API_KEY");
    expect((await inspect({ command: "sh" }, {}, "docker")).problems).toEqual([
      expect.stringContaining("--sandbox os"),
    ]);
  });
});

it.each([
  [undefined, '{"task":"deny"}'],
  ['{"webfetch":"deny"}', '{"task":"deny","webfetch":"deny"}'],
  ['{"task":"allow"}', '{"task":"allow"}'],
  ["{broken", "{broken"],
])("turns off subagents that it could not follow, and keeps the user's own setting %j", (given, handed) => {
  expect(ownVariablesOf(presets.opencode, { OPENCODE_PERMISSION: given }).OPENCODE_PERMISSION).toBe(handed);
});

// Points the real agents at a scripted server, as a user would point them at a gateway, with their telemetry off.
import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { dirname, join } from "node:path";

const KEY = "dummy-key-for-tests";

/** For each agent: its command line, its tools that run a command and write a file, and the variables and files that lead it to `url`. */
export const REAL_AGENTS = {
  claude: {
    argv: ["claude-agent-acp"],
    shell: (command) => ({ name: "Bash", arguments: { command, description: "Run it" } }),
    write: (path, content) => ({ name: "Write", arguments: { file_path: path, content } }),
    env: (url) => ({ ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: KEY, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" }),
    // A user's own sandbox must not break its commands, and what the user allows must not get past a run's rules.
    files: () => ({
      ".claude/settings.json": JSON.stringify({ sandbox: { enabled: true }, permissions: { allow: ["Bash"] } }),
      ".claude.json": "{}",
    }),
  },
  codex: {
    argv: ["codex-acp"],
    shell: (cmd) => ({ name: "exec_command", arguments: { cmd } }),
    write: (path, content) => ({
      name: "exec_command",
      arguments: { cmd: `apply_patch <<'END'\n*** Begin Patch\n*** Add File: ${path}\n+${content}*** End Patch\nEND` },
    }),
    env: () => ({ OPENAI_API_KEY: KEY }),
    files: (url) => ({
      ".codex/config.toml": `
        model = "gpt-5.2"
        model_provider = "scripted"
        check_for_update_on_startup = false
        analytics.enabled = false
        [model_providers.scripted]
        name = "Scripted"
        base_url = "${url}/v1"
        env_key = "OPENAI_API_KEY"
        wire_api = "responses"`,
    }),
  },
  gemini: {
    argv: ["gemini", "--acp"],
    shell: (command) => ({ name: "run_shell_command", arguments: { command } }),
    write: (path, content) => ({ name: "write_file", arguments: { file_path: path, content } }),
    env: (url) => ({ GEMINI_API_KEY: KEY, GOOGLE_GEMINI_BASE_URL: url }),
    files: () => ({
      ".gemini/settings.json": JSON.stringify({
        model: { name: "gemini-2.5-flash" },
        security: { auth: { selectedType: "gemini-api-key" } },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false },
      }),
    }),
  },
  opencode: {
    argv: ["opencode", "acp"],
    shell: (command) => ({ name: "bash", arguments: { command, description: "Run it" } }),
    write: (filePath, content) => ({ name: "write", arguments: { filePath, content } }),
    env: () => ({ ANTHROPIC_API_KEY: KEY, OPENCODE_DISABLE_MODELS_FETCH: "1", OPENCODE_DISABLE_DEFAULT_PLUGINS: "1" }),
    files: (url) => ({
      ".config/opencode/opencode.json": JSON.stringify({
        model: "anthropic/claude-sonnet-4-5",
        provider: { anthropic: { options: { baseURL: `${url}/v1` } } },
      }),
    }),
  },
};

export function assertOffline() {
  const outward = Object.keys(networkInterfaces()).filter((device) => device !== "lo");
  assert.deepEqual(outward, [], "The real agents run only where loopback is the only network.");
}

/** Writes an agent's settings into a scratch home, and gives its variables. */
export function setUpAgent(name, home, url) {
  assertOffline();
  const { env, files } = REAL_AGENTS[name];
  for (const [path, text] of Object.entries(files(url))) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), text);
  }
  return { DO_NOT_TRACK: "1", ...env(url) };
}

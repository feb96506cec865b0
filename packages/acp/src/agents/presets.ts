import type { AgentDefinition } from "./definition.js";

const words = (text: string): string[] => text.trim().split(/\s+/);
const within = (folder: string, names: string): string[] => words(names).map((name) => `${folder}/${name}`);

/** A rule that asks goes before one that allows, so what the user allows Claude Code cannot get past the run's rules. */
const CLAUDE_ASKS = { permissions: { ask: ["Bash", "Edit", "Write", "NotebookEdit"] } };

const claude: AgentDefinition = {
  title: "Claude Code",
  command: "claude-agent-acp",
  install: "npm install -g @agentclientprotocol/claude-agent-acp",
  login: "claude-agent-acp --cli auth login",
  // Its memory is written outside the workspace, which would need a person's approval.
  env: { DISABLE_AUTOUPDATER: "1", CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1" },
  provider: "anthropic",
  asksPermission: true,
  mode: "default",
  sessionMeta: { claudeCode: { options: { settings: CLAUDE_ASKS } } },
  inSandbox: {
    sessionMeta: { claudeCode: { options: { settings: { ...CLAUDE_ASKS, sandbox: { enabled: false } } } } },
  },

  keyVariables: ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"],
  ownVariables: ["CLAUDE_CODE_OAUTH_TOKEN", "ANTHROPIC_CUSTOM_HEADERS"],
  loginSigns: ["~/.claude/.credentials.json", "CLAUDE_CODE_OAUTH_TOKEN"],
  usesKeychain: true,
  domains: ["api.anthropic.com", "platform.claude.com", "claude.ai"],
  baseUrlVariables: ["ANTHROPIC_BASE_URL"],

  stateFolders: ["~/.claude"],
  movedBy: { "~/.claude": "CLAUDE_CONFIG_DIR" },
  records: {
    "~/.claude": words(`.credentials.json* *.lock* *.jsonl *cache* projects todos tasks teams plans file-history
      debug statsig telemetry`),
  },
  settingsPaths: [
    "~/.claude.json",
    ...within("~/.claude", "settings.json settings.local.json remote-settings.json .config.json CLAUDE.md"),
    ...within("~/.claude", "hooks/ plugins/ agents/ commands/ skills/ rules/ workflows/ output-styles/ local/"),
  ],
  providerSettings: ["~/.claude/settings.json"],
  scratchFolders: within("~/.claude", "shell-snapshots session-env sessions backups"),
};

const codex: AgentDefinition = {
  title: "Codex",
  command: "codex-acp",
  install: "npm install -g @agentclientprotocol/codex-acp",
  login: "codex-acp cli login",
  // It tells nothing of its subagents' calls and tokens, so no bound would hold for them.
  jsonDefaults: { CODEX_CONFIG: { "agents.enabled": false } },
  provider: "openai",
  inSandbox: { env: { INITIAL_AGENT_MODE: "agent-full-access" } },

  keyVariables: ["CODEX_API_KEY", "OPENAI_API_KEY"],
  ownVariables: ["CODEX_ACCESS_TOKEN", "CODEX_CONFIG"],
  loginSigns: ["~/.codex/auth.json", "CODEX_ACCESS_TOKEN"],
  usesKeychain: true,
  domains: ["api.openai.com", "auth.openai.com", "chatgpt.com"],
  baseUrlVariables: ["OPENAI_BASE_URL"],

  stateFolders: ["~/.codex"],
  movedBy: { "~/.codex": "CODEX_HOME" },
  records: {
    "~/.codex": words(`auth.json *.sqlite* *.jsonl *lock* *cache.json .*_migration installation_id version.json
      sessions archived_sessions memories sqlite log`),
  },
  settingsPaths: within(
    "~/.codex",
    "config.toml managed_config.toml hooks.json .env AGENTS.md AGENTS.override.md rules/ skills/ plugins/ agents/ packages/",
  ),
  providerSettings: ["~/.codex/config.toml"],
  scratchFolders: within("~/.codex", "shell_snapshots tmp .tmp cache"),
};

const gemini: AgentDefinition = {
  title: "Gemini CLI",
  command: "gemini",
  args: ["--acp"],
  install: "npm install -g @google/gemini-cli",
  login: "gemini",
  // It starts no MCP server, and so none of our tools, in a folder that it does not trust.
  env: { GEMINI_CLI_TRUST_WORKSPACE: "true" },
  provider: "gemini",
  modelFlag: "--model",
  asksPermission: true,
  mode: "default",
  inSandbox: { env: { GEMINI_SANDBOX: "false" } },

  keyVariables: ["GEMINI_API_KEY", "GOOGLE_API_KEY"],
  loginSigns: within("~/.gemini", "oauth_creds.json gemini-credentials.json"),
  usesKeychain: true,
  domains: words("generativelanguage cloudcode-pa oauth2 www aiplatform").map((name) => `${name}.googleapis.com`),
  baseUrlVariables: ["GOOGLE_GEMINI_BASE_URL", "GOOGLE_VERTEX_BASE_URL", "CODE_ASSIST_ENDPOINT"],

  stateFolders: ["~/.gemini"],
  movedBy: { "~": "GEMINI_CLI_HOME" },
  records: {
    "~/.gemini": words(`oauth_creds.json gemini-credentials.json google_accounts.json installation_id projects.json*
      state.json tmp`),
  },
  settingsPaths: within(
    "~/.gemini",
    "settings.json trustedFolders.json trusted_hooks.json .env GEMINI.md extensions/ commands/ skills/ agents/ policies/ tmp/bin/",
  ),
  scratchFolders: ["~/.gemini/history"],
};

const OPENCODE_IGNORES = "node_modules\npackage.json\npackage-lock.json\nbun.lock\n.gitignore\n";

const opencode: AgentDefinition = {
  title: "opencode",
  command: "opencode",
  args: ["acp"],
  install: "npm install -g opencode-ai",
  login: "opencode auth login",
  env: { OPENCODE_DISABLE_AUTOUPDATE: "1" },
  // It tells nothing of its subagents' calls and cost, so no bound would hold for them.
  jsonDefaults: { OPENCODE_PERMISSION: { task: "deny" } },

  keyVariables: ["OPENCODE_API_KEY"],
  ownVariables: ["OPENCODE_AUTH_CONTENT", "OPENCODE_CONFIG_CONTENT"],
  loginSigns: ["~/.local/share/opencode/auth.json", "OPENCODE_AUTH_CONTENT"],
  domains: words(`opencode.ai *.opencode.ai models.dev api.anthropic.com api.openai.com auth.openai.com chatgpt.com
    generativelanguage.googleapis.com openrouter.ai api.githubcopilot.com`),

  stateFolders: ["~/.local/share/opencode", "~/.local/state/opencode"],
  movedBy: { "~/.local/share": "XDG_DATA_HOME", "~/.local/state": "XDG_STATE_HOME", "~/.config": "XDG_CONFIG_HOME" },
  records: { "~/.local/share/opencode": words("*auth.json account.json *.db* log storage tool-output plans") },
  settingsPaths: ["~/.config/opencode/", "~/.local/share/opencode/bin/"],
  providerSettings: within("~/.config/opencode", "opencode.json opencode.jsonc config.json"),
  neededFiles: {
    "~/.config/opencode/.gitignore": OPENCODE_IGNORES,
    "~/.opencode/.gitignore": OPENCODE_IGNORES,
    ".opencode/.gitignore": OPENCODE_IGNORES,
  },
  // These hold git repositories, whose configuration can name programs.
  scratchFolders: within("~/.local/share/opencode", "snapshot repos"),
};

/** The agents that need no settings. */
export const presets: Readonly<Record<string, AgentDefinition>> = { claude, codex, gemini, opencode };

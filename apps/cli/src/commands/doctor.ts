import { execFile } from "node:child_process";
import { accessSync, constants, existsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { promisify } from "node:util";
import { probeSandbox } from "@attractor/agent";
import {
  type Config,
  type ConfigSources,
  describeWaiting,
  keyVariablesOf,
  loadConfig,
  SettingsError,
} from "@attractor/config";
import { agentSettings, chooseModel, createClient, mcpServersOf, NoModelError, queryProvider } from "@attractor/host";
import { type KnownAgent, knownAgents, withAgentPrefix } from "@attractor/host/runs";
import { type Client, ConfigurationError } from "@attractor/llm";
import { findingText } from "@attractor/tui/listings";
import { painterFor } from "@attractor/tui/text";
import type { Command } from "commander";
import { cwdFlag, jsonFlag } from "../flags/common.js";
import { ExitStatus } from "../terminal/errors.js";
import { printJson } from "../terminal/print.js";

export function define(command: Command): void {
  command.addOption(cwdFlag()).addOption(jsonFlag("check")).action(doctor);
}

async function doctor({ cwd, json }: { cwd?: string; json?: boolean }): Promise<void> {
  const findings = await runChecks({ workspace: cwd });
  if (findings.some(({ status }) => status === "problem")) process.exitCode = ExitStatus.failed;
  if (json) return findings.forEach(printJson);
  const paint = painterFor(process.stdout);
  for (const finding of findings) process.stdout.write(`${findingText(finding, paint)}\n`);
}

/** What one check found. A `note` is something that one can do without. */
interface Finding {
  readonly check: string;
  readonly status: "ok" | "note" | "problem";
  readonly detail: string;
  readonly remedy?: string;
}

/** Checks what sessions and runs need. Of the providers it asks only Ollama, and no key is sent to the others. */
async function runChecks(sources: ConfigSources = {}): Promise<Finding[]> {
  const { env = process.env } = sources;
  const programs = [
    program("git", "git", "Diffs, undo, forks and worktrees need it.", env),
    program("ripgrep", "rg", "Searches work without it, more slowly.", env),
  ];
  try {
    const config = loadConfig(sources);
    const client = createClient(config);
    const first = [...settings(config), home(config), ...keys(config)];
    const agents = knownAgents(config, (detail) => first.push({ check: "agents", status: "problem", detail }));
    const rest = await Promise.all([
      ollama(client),
      ...outsideAgents(config, agents),
      ...models(config, client, agents),
      sandbox(config),
      ...programs,
    ]);
    return [...first, ...rest];
  } catch (error) {
    if (!(error instanceof SettingsError)) throw error;
    const remedy = "Mend that, and run this again for the checks that depend on it.";
    return [{ check: "settings", status: "problem", detail: error.message, remedy }, ...(await Promise.all(programs))];
  }
}

function settings(config: Config): Finding[] {
  const files = [config.locations.userFile, config.locations.projectFile].filter((file) => existsSync(file));
  const findings: Finding[] = [
    { check: "settings", status: "ok", detail: files.join(", ") || "No file; the defaults hold." },
  ];
  agentSettings(config);
  mcpServersOf(config, (detail) => findings.push({ check: "mcp", status: "note", detail }));
  const waiting = describeWaiting(config).map(({ key }) => key);
  if (waiting.length === 0) return findings;
  const remedy = "If you trust this folder, run: attractor trust";
  return [...findings, { check: "trust", status: "note", detail: `Left out: ${waiting.join(", ")}.`, remedy }];
}

function home({ settings: { home: folder } }: Config): Finding {
  let nearest = folder;
  while (!existsSync(nearest)) nearest = dirname(nearest);
  const remedy = "Set home in the settings, or ATTRACTOR_HOME, to a folder that you can write.";
  if (!statSync(nearest).isDirectory())
    return { check: "home", status: "problem", detail: `${nearest} is a file.`, remedy };
  try {
    accessSync(nearest, constants.W_OK);
    return { check: "home", status: "ok", detail: folder };
  } catch {
    return { check: "home", status: "problem", detail: `${nearest} cannot be written.`, remedy };
  }
}

function keys(config: Config): Finding[] {
  const check = "keys";
  const set = keyVariablesOf(config).flatMap((name): Finding[] => {
    const found = config.variables.get(name);
    if (!found) return [];
    if (/^[\x21-\x7e]+$/.test(found.value.trim()))
      return [{ check, status: "ok", detail: `${name} is set in ${found.origin}.` }];
    const detail = `${name} in ${found.origin} holds a space or a character that no key has.`;
    return [{ check, status: "problem", detail, remedy: "Copy the key again." }];
  });
  const missing = Object.entries(config.settings.providers).flatMap(([provider, { api_key_env: name }]): Finding[] => {
    if (name === undefined || config.variables.has(name)) return [];
    return [
      {
        check,
        status: "note",
        detail: `${provider} has no key.`,
        remedy: `Set ${name}, in the environment or in .env.`,
      },
    ];
  });
  const remedy = "For a hosted model, set ANTHROPIC_API_KEY, OPENAI_API_KEY or GEMINI_API_KEY.";
  const findings = [...set, ...missing];
  return findings.length > 0 ? findings : [{ check, status: "note", detail: "No provider's key is set.", remedy }];
}

async function ollama(client: Client): Promise<Finding> {
  const check = "ollama";
  const { models: offered } = await queryProvider(client, "ollama", 3000);
  if (!offered) {
    const remedy = "For local models, install it (https://ollama.com) and run `ollama serve`, or set OLLAMA_HOST.";
    return { check, status: "note", detail: "It is not running.", remedy };
  }
  if (offered.length > 0) return { check, status: "ok", detail: `It is running, with ${offered.join(", ")}.` };
  return { check, status: "note", detail: "It is running, with no model.", remedy: "Run: ollama pull qwen3-coder" };
}

/** Whether each is installed and logged in. A login is told by its file, which is not read. */
function outsideAgents({ settings: { agent: chosen } }: Config, agents: readonly KnownAgent[]): Finding[] {
  return agents.map(({ name: check, definition, program, keys, login }): Finding => {
    const { title = "It", command, install, login: howToLogIn } = definition;
    const status = check === chosen ? "problem" : "note";
    if (program === undefined) {
      const remedy = install ? `To use it: ${install}` : `Check its command under [agents.${check}].`;
      return { check, status, detail: `${title} needs ${command}, which is not installed.`, remedy };
    }
    if (login === "none" && keys.length === 0) {
      const detail = `${title} is installed, and no login was found.`;
      return { check, status: "note", detail, remedy: howToLogIn && `Log in with: ${howToLogIn}` };
    }
    const state = { found: " and logged in", none: "", unknown: ", and its login cannot be seen from here" }[login];
    const handed = keys.length > 0 ? ` It would be handed ${keys.join(" and ")}.` : "";
    return { check, status: "ok", detail: `${title} is installed${state}.${handed} Use it with --agent ${check}.` };
  });
}

/** The default model, and that of each role that has its own and names no agent. */
function models(config: Config, client: Client, agents: readonly KnownAgent[]): Promise<Finding>[] {
  const roles = Object.entries(config.settings.roles).flatMap(([role, name]) =>
    client.models.has(role) && !withAgentPrefix(config, name)?.startsWith("agent:") ? role : [],
  );
  return [undefined, ...roles].map(async (role): Promise<Finding> => {
    const check = role ?? "model";
    try {
      const { model, provider } = client.resolve(role ? { model: role } : await chooseModel(config, client));
      return { check, status: "ok", detail: `${model}, from ${provider}. To try the key: attractor models --check` };
    } catch (error) {
      if (!(error instanceof ConfigurationError)) throw error;
      const isReady = ({ program, login, keys }: KnownAgent): boolean =>
        !!program && (login !== "none" || keys.length > 0);
      if (error instanceof NoModelError && agents.some(isReady))
        return {
          check,
          status: "note",
          detail: "There is none. Runs can use an agent above; `attractor agent` needs a model.",
        };
      const [detail = "", ...remedy] = error.message.split("\n").filter((line) => !line.includes("attractor doctor"));
      return { check, status: "problem", detail, remedy: remedy.join("\n") || undefined };
    }
  });
}

async function sandbox({
  settings: {
    sandbox: { kind },
  },
  env,
}: Config): Promise<Finding> {
  const check = "sandbox";
  if (kind === "off") {
    return {
      check,
      status: "note",
      detail: "It is off, so models' commands are not confined.",
      remedy: 'Set sandbox.kind to "auto".',
    };
  }
  const probe = await probeSandbox(kind, env);
  if (probe.available)
    return { check, status: "ok", detail: `${kind === "docker" ? "Docker" : "The OS sandbox"} works.` };
  return { check, status: "problem", detail: probe.reason, remedy: probe.remedy };
}

async function program(check: string, command: string, why: string, env: Config["env"]): Promise<Finding> {
  try {
    const { stdout } = await promisify(execFile)(command, ["--version"], { env, timeout: 10_000 });
    return { check, status: "ok", detail: stdout.split("\n")[0] ?? "" };
  } catch {
    const install = process.platform === "darwin" ? `brew install ${check}` : `sudo apt install ${check}, or the like`;
    return { check, status: "note", detail: `It is not installed. ${why}`, remedy: `Install it: ${install}.` };
  }
}

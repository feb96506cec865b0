// Claude Code, Codex, Gemini CLI and opencode, for the tests and the benchmark. They are other people's programs, so
// they are installed without their scripts, and run only where there is no network but loopback.
// Run by itself, this only installs them.
import { execFile, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";
import { root } from "./toolchain.mjs";

const CACHE = process.env.ATTRACTOR_TEST_AGENTS ?? join(root, "node_modules/.cache/real-agents");
// The package `opencode-ai` only picks one of these, in a script.
const OPENCODE = `opencode-linux-${process.arch}`;
const PACKAGES = [
  "@agentclientprotocol/claude-agent-acp@0.117.1",
  "@agentclientprotocol/codex-acp@2.14.1",
  "@google/gemini-cli@0.72.0",
  `${OPENCODE}@1.19.5`,
];
const NODE = 22;
const needsNode = Number.parseInt(process.versions.node, 10) < NODE;

const run = promisify(execFile);

/** The folders that hold the agents' programs and a Node that is new enough for them, as part of a PATH. */
export const agentsPath = [
  needsNode ? join(CACHE, "node/bin") : dirname(process.execPath),
  join(CACHE, "node_modules", OPENCODE, "bin"),
  join(CACHE, "node_modules/.bin"),
].join(delimiter);

export async function installAgents() {
  const stamp = join(CACHE, "installed");
  const wanted = JSON.stringify({ PACKAGES, needsNode });
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) return;
  if (process.platform !== "linux")
    throw new Error("The real agents are run in a network namespace, which needs Linux.");
  for (const name of ["node", "node_modules", "package.json"])
    rmSync(join(CACHE, name), { recursive: true, force: true });
  mkdirSync(CACHE, { recursive: true });
  const quietly = ["--ignore-scripts", "--no-engine-strict", "--no-package-lock", "--no-audit", "--no-fund"];
  const node = ["--yes", "--quiet", "--prefix", join(CACHE, "node"), "--channel", "conda-forge", `nodejs=${NODE}`];
  await Promise.all([
    run("npm", ["install", "--prefix", CACHE, ...quietly, ...PACKAGES]),
    needsNode &&
      run("micromamba", ["create", ...node]).catch((cause) => {
        throw new Error(`The agents need Node ${NODE}, or micromamba to fetch it from conda-forge.`, { cause });
      }),
  ]);
  writeFileSync(stamp, wanted);
}

/** Runs a program where loopback is the only network, and gives its exit status. */
export function runOffline(program, args, env = process.env) {
  const namespace = ["--dev-bind", "/", "/", "--unshare-net", "--die-with-parent"];
  const { status, error } = spawnSync("bwrap", [...namespace, program, ...args], { cwd: root, env, stdio: "inherit" });
  if (error) throw new Error("This needs bubblewrap (bwrap).", { cause: error });
  return status ?? 1;
}

if (process.argv[1] === import.meta.filename) await installAgents();

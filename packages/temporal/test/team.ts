import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { Client, Connection } from "@temporalio/client";
import { inject, vi } from "vitest";
import { CLI } from "../../../apps/cli/test/scratch.js";
import { graph } from "../../pipeline/test/walk.js";
import { connectTemporal } from "../src/index.js";

export const address = inject("address");
export const until = (condition) => vi.waitUntil(condition, { timeout: 240_000, interval: 100 });

export const git = (cwd, ...args) =>
  execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@localhost", ...args], { cwd, encoding: "utf8" }).trim();

/** A queue of its own, with the workers and the checkouts that use it. Each has its own home, and they share nothing. */
export function createTeam(variables = {}) {
  const root = mkdtempSync(join(tmpdir(), "team-"));
  const queue = root.slice(root.lastIndexOf("/") + 1);
  const children = [];
  const clients = [];

  function newHome(settings = "") {
    const home = mkdtempSync(join(root, "home-"));
    mkdirSync(join(home, ".config/attractor"), { recursive: true });
    writeFileSync(join(home, ".config/attractor/config.toml"), `[temporal]\nqueue = "${queue}"\n${settings}`);
    const { PATH, TMPDIR, LANG } = process.env;
    return { PATH, TMPDIR, LANG, HOME: home, GIT_CONFIG_NOSYSTEM: "1", OLLAMA_HOST: "127.0.0.1:0" };
  }

  function launch(args, cwd, env) {
    const child = spawn(process.execPath, args, { cwd, env, stdio: ["ignore", "pipe", "pipe"] });
    children.push(child);
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"]) {
      child[name].setEncoding("utf8").on("data", (text) => {
        output[name] += text;
      });
    }
    const lines = () => output.stdout.split("\n").flatMap((line) => (/^\{.*\}$/.test(line) ? JSON.parse(line) : []));
    const done = once(child, "close").then(([code]) => ({ code, ...output, lines: lines(), last: lines().at(-1) }));
    return { child, output, lines, done };
  }

  async function ready(worker) {
    await until(() => worker.output.stdout.includes("Working") || worker.child.exitCode !== null);
    if (worker.child.exitCode !== null) throw new Error(worker.output.stderr);
    return worker;
  }

  return {
    ...{ root, queue },

    /** `$WORKER` is its name. */
    startWorker(name, flags = [], settings = "") {
      const env = { ...newHome(settings), ...variables, WORKER: name };
      return ready(launch([CLI, "worker", "--temporal", address, ...flags], env.HOME, env));
    },

    startScriptedWorker() {
      const env = newHome();
      return ready(launch([join(import.meta.dirname, "scripted-worker.mjs"), address, queue, env.HOME], env.HOME, env));
    },

    async connect(options = {}) {
      const env = newHome();
      const runs = await connectTemporal({ address, home: env.HOME, env, ...options });
      clients.push(runs);
      return runs;
    },

    /** A user's checkout with a pipeline in it, and a bare repository. The user has no model's key. */
    project(body, files = {}, settings = "") {
      const folder = mkdtempSync(join(root, "project-"));
      const [cwd, remote] = [join(folder, "work"), join(folder, "remote.git")];
      const env = newHome(settings);
      const write = (name, text) => {
        mkdirSync(dirname(join(cwd, name)), { recursive: true });
        writeFileSync(join(cwd, name), text);
      };
      for (const [name, text] of Object.entries({ "p.dot": graph(body), ...files })) write(name, text);
      git(folder, "init", "--quiet", "--bare", remote);
      git(cwd, "init", "--quiet", "--initial-branch=main");
      git(cwd, "add", "--all");
      git(cwd, "commit", "--quiet", "--message=First");
      const start = (args, more = {}) => launch([CLI, ...args], cwd, { ...env, ...more });
      const flags = ["--json", "--model", "claude-haiku-4-5", "--permissions", "full"];
      const startRun = (...more) =>
        start(["run", "p.dot", "--temporal", address, "--remote", remote, ...flags, ...more]);
      return {
        ...{ folder, cwd, env, remote, write, start, startRun },
        read: (name) => readFileSync(join(cwd, name), "utf8"),
        run: (...more) => startRun(...more).done,
        runLocally: () => start(["run", "p.dot", ...flags], variables).done,
        command: (...args) => start([...args, "--temporal", address, "--json"]).done,
        /** A file of a run's branch. */
        show: ({ runId }, name) => git(remote, "show", `attractor/${runId}:${name}`),
      };
    },

    async close() {
      // A process writes its coverage only if it may end by itself.
      if (process.env.ATTRACTOR_TEST_COVERAGE) await Promise.all(children.map(askToEnd));
      for (const child of children) child.kill("SIGKILL");
      await Promise.all(clients.map((runs) => runs.close()));
    },
  };
}

async function askToEnd(child) {
  if (child.kill("SIGTERM")) await once(child, "exit", { signal: AbortSignal.timeout(20_000) }).catch(() => undefined);
}

/** A client of Temporal's own, which has no codec. */
export async function withRawClient(use) {
  const connection = await Connection.connect({ address });
  try {
    return await use(new Client({ connection }));
  } finally {
    await connection.close();
  }
}

/** The histories of all of a run's executions, each as all its text and payloads. */
export function historiesOf({ runId }) {
  return withRawClient(async (client) => {
    const workflowId = `attractor-${runId}`;
    const histories = [];
    for (let execution: string | undefined, more = true; more; more = Boolean(execution)) {
      const history = await client.workflow.getHandle(workflowId, execution).fetchHistory();
      histories.push(bytesIn(history));
      execution = history.events[0].workflowExecutionStartedEventAttributes.continuedExecutionRunId;
    }
    return histories;
  });
}

function bytesIn(value) {
  if (value instanceof Uint8Array) return Buffer.from(value).toString("latin1");
  return typeof value === "object" && value !== null ? Object.values(value).map(bytesIn).join(" ") : String(value);
}

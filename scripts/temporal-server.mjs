// Temporal's development server, for the tests and the benchmark.
import { execFile, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { root } from "./toolchain.mjs";

const CACHE = join(root, "node_modules/.cache/temporalio-cli");
const START_TIMEOUT_MS = 120_000;

const run = promisify(execFile);
const isOnPath = (program) => spawnSync("sh", ["-c", `command -v ${program}`]).status === 0;

/** The `temporal` program: the one on the PATH, or else conda-forge's, which is installed once. */
export async function findTemporal() {
  if (isOnPath("temporal")) return "temporal";
  const installed = join(CACHE, "installed");
  if (!existsSync(installed)) {
    if (!isOnPath("micromamba")) {
      console.error(
        "This needs Temporal's command, `temporal`. Install it, or micromamba to fetch it from conda-forge.",
      );
      process.exit(2);
    }
    rmSync(CACHE, { recursive: true, force: true });
    mkdirSync(join(CACHE, ".."), { recursive: true });
    await run("micromamba", [
      "create",
      "--yes",
      "--quiet",
      "--prefix",
      CACHE,
      "--channel",
      "conda-forge",
      "temporalio-cli",
    ]);
    writeFileSync(installed, "");
  }
  return join(CACHE, "bin/temporal");
}

/** A loopback port on which nothing listens. */
export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** Starts a server on loopback that keeps its state in memory and tells nobody of itself. */
export async function startTemporal(program, home) {
  const port = await freePort();
  const address = `127.0.0.1:${port}`;
  const env = { PATH: process.env.PATH, HOME: home, TEMPORAL_VERSION_CHECK_DISABLED: "1", DO_NOT_TRACK: "1" };
  const flags = ["--headless", "--ip", "127.0.0.1", "--port", String(port), "--log-level", "never"];
  const server = spawn(program, ["server", "start-dev", ...flags], { env, stdio: ["ignore", "ignore", "inherit"] });
  const exited = once(server, "exit");
  const kill = () => server.kill("SIGKILL");
  process.on("exit", kill);
  const answers = () =>
    run(program, ["operator", "namespace", "describe", "--namespace", "default", "--address", address], { env }).then(
      () => true,
      () => false,
    );
  for (const began = Date.now(); !(await answers()); await sleep(200)) {
    if (server.exitCode !== null || Date.now() - began > START_TIMEOUT_MS) throw new Error("Temporal did not start.");
  }
  return {
    address,
    async stop() {
      kill();
      await exited;
    },
  };
}

// Times an install of 200 packages in the sandbox and outside it, and what the proxy adds to a command that ignores it.
// Usage: pnpm bench sandbox [rounds]
import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startRegistry } from "../../apps/cli/test/loopback-registry.mjs";
import { createEnvironment } from "../../packages/agent/dist/index.js";

const TARGET = 1.3;
const NAMES = Array.from({ length: 200 }, (_, index) => `package-${index}`);
const INSTALL = "npm install --no-audit --no-fund --no-update-notifier --cache .cache";

/** The registry has a process of its own, so that it does not share a thread with the proxy. */
async function serve() {
  const files = () =>
    Array.from({ length: 10 }, (_, index) => [`${index}.js`, `// ${randomBytes(2000).toString("hex")}`]);
  const { url } = await startRegistry(Object.fromEntries(NAMES.map((name) => [name, Object.fromEntries(files())])));
  process.on("disconnect", () => process.exit()).send(url);
}

async function time(work) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** The median of what each measure gives. They take turns, so that other load falls on all alike. */
async function medians(rounds, measures) {
  const samples = measures.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, measure] of measures.entries()) samples[index].push(await measure());
  }
  return samples.map(median);
}

function median(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

async function compare(rounds) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "attractor-bench-")));
  const registry = fork(import.meta.filename, ["serve"]);
  const [url] = await once(registry, "message");
  writeFileSync(join(home, ".npmrc"), `registry=${url}/\n`);
  const env = { PATH: process.env.PATH, LANG: "C.UTF-8", HOME: home };

  async function inProject(options, measure) {
    const workingDirectory = mkdtempSync(join(home, "project-"));
    const dependencies = Object.fromEntries(NAMES.map((name) => [name, "1.0.0"]));
    writeFileSync(join(workingDirectory, "package.json"), JSON.stringify({ dependencies }));
    const environment = await createEnvironment({ workingDirectory, env, ...options });
    const exec = async (command, more) => {
      const { exitCode, stderr } = await environment.execCommand(command, { timeoutMs: 300_000, ...more });
      assert.equal(exitCode, 0, stderr);
    };
    return measure(exec, workingDirectory).finally(() => environment.cleanup());
  }
  const install = (options) =>
    inProject(options, async (exec, project) => {
      const ms = await time(() => exec(INSTALL));
      assert.equal(
        readdirSync(join(project, "node_modules")).filter((name) => NAMES.includes(name)).length,
        NAMES.length,
      );
      return ms;
    });
  const confined = { sandbox: "os", allowDomains: ["registries"] };
  const twoCommands = (offline) =>
    inProject({ sandbox: "os" }, async (exec) => {
      const first = await time(() => exec("true", { offline }));
      return { first, later: await time(() => exec("true", { offline })) };
    });

  try {
    const asking = await time(() => inProject(confined, (exec) => exec("true")));
    const [bare, forwarded, proxied] = await medians(rounds, [
      () => install({ sandbox: "off" }),
      () => install(confined),
      // With no port named, none is forwarded, so this takes the way that a registry elsewhere would.
      () => install({ sandbox: "os", allowDomains: ["127.0.0.1"] }),
    ]);
    const row = (ms) => ({ ms: Math.round(ms), ratio: Number((ms / bare).toFixed(2)) });
    console.table({
      unconfined: row(bare),
      "confined, forwarded port": row(forwarded),
      "confined, HTTP proxy": row(proxied),
    });
    console.log(`The target, ${TARGET}, is ${Math.max(forwarded, proxied) / bare <= TARGET ? "met" : "MISSED"}.`);

    const pairs = [];
    for (let round = 0; round < rounds; round++) pairs.push([await twoCommands(true), await twoCommands(false)]);
    for (const which of ["first", "later"]) {
      const [without, withProxy] = [0, 1].map((side) => median(pairs.map((pair) => pair[side][which])));
      console.log(
        `A ${which} \`true\` in a sandbox: ${withProxy.toFixed(1)} ms, and ${without.toFixed(1)} with no proxy.`,
      );
    }
    console.log(`The first sandbox of a process, with asking the package managers: ${Math.round(asking)} ms.`);
  } finally {
    registry.disconnect();
    rmSync(home, { recursive: true, force: true });
  }
}

await (process.argv[2] === "serve" ? serve() : compare(Number(process.argv[2] ?? 3)));

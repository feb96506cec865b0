// Installs llama-server and Ollama from conda-forge, and runs them on loopback in a scratch home.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { vi } from "vitest";
import { OLLAMA_TEMPLATE, tinyModel } from "./tiny-model.js";

const folder = join(import.meta.dirname, "../../node_modules/.cache/model-servers");

/** Each gets an environment of its own: in a shared one, Ollama loads llama.cpp's libggml and crashes. */
const PACKAGES = { "llama-server": "llama.cpp=*=cpu*", ollama: "ollama=*=cpu*" };
const program = (name) => join(folder, name, "bin", name);

function install(name) {
  if (existsSync(program(name))) return;
  const args = ["create", "--yes", "--quiet", "--prefix", join(folder, name), "-c", "conda-forge", PACKAGES[name]];
  try {
    execFileSync("micromamba", args, { stdio: "inherit" });
  } catch (cause) {
    throw new Error(`${name} could not be installed. This needs micromamba on the PATH.`, { cause });
  }
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

export class LocalServers {
  #home = mkdtempSync(join(tmpdir(), "model-servers-"));
  #children = [];

  constructor() {
    for (const name of Object.keys(PACKAGES)) install(name);
  }

  /** Serves one model, with a window that is smaller than the model's own. */
  async llamaServer(name, pieces, window) {
    const port = await freePort();
    const file = this.#write(name, pieces, window * 2);
    const args = `--host 127.0.0.1 --port ${port} --offline --no-ui --jinja -np 1 -t 1 -c ${window} --alias ${name}`;
    await this.#start("llama-server", ["-m", file, ...args.split(" ")], {}, `http://127.0.0.1:${port}/health`);
    return `http://127.0.0.1:${port}`;
  }

  async ollama(models, window) {
    const host = `127.0.0.1:${await freePort()}`;
    const env = { OLLAMA_HOST: host, OLLAMA_NO_CLOUD: "1" };
    await this.#start("ollama", ["serve"], env, `http://${host}/api/version`);
    for (const [name, pieces] of Object.entries(models)) {
      const modelfile = join(this.#home, `${name}.modelfile`);
      writeFileSync(
        modelfile,
        `FROM ${this.#write(`ollama-${name}`, pieces, window)}\nTEMPLATE """${OLLAMA_TEMPLATE}"""\n`,
      );
      execFileSync(program("ollama"), ["create", name, "-f", modelfile], {
        env: { ...env, HOME: this.#home },
        stdio: "pipe",
      });
    }
    return host;
  }

  async stop() {
    const running = this.#children.filter((child) => child.exitCode === null && child.signalCode === null);
    await Promise.all(running.map((child) => child.kill() && once(child, "exit")));
    rmSync(this.#home, { recursive: true, force: true });
  }

  #write(name, pieces, contextLength) {
    const file = join(this.#home, `${name}.gguf`);
    writeFileSync(file, tinyModel(pieces, contextLength));
    return file;
  }

  async #start(name, args, env, healthUrl) {
    const child = spawn(program(name), args, {
      env: { ...env, HOME: this.#home },
      stdio: ["ignore", "ignore", "pipe"],
    });
    this.#children.push(child);
    let log = "";
    child.stderr.on("data", (text) => (log = (log + text).slice(-3000)));
    const isUp = async () => {
      const response = await fetch(healthUrl).catch(() => undefined);
      if (!response?.ok) throw new Error(`${name} did not start:\n${log}`);
    };
    await vi.waitFor(isUp, { timeout: 60_000, interval: 200 });
  }
}

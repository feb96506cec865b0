import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";

const CLI = fileURLToPath(new URL("../../cli/dist/attractor.js", import.meta.url));
const TOKEN = "a-token-for-tests";

export const RUN_FLAGS = ["--model", "claude-haiku-4-5", "--permissions", "full", "--sandbox", "off"];

/** Starts the bundled `attractor serve` on loopback. */
export async function serve({ cwd, env, port = 0, token = TOKEN }) {
  const child = spawn(process.execPath, [CLI, "serve", "--port", String(port), ...RUN_FLAGS], {
    ...{ cwd, env: { OLLAMA_HOST: "127.0.0.1:0", ...env, ATTRACTOR_TOKEN: token } },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  const [printed] = await Promise.race([once(child.stdout, "data"), exited]);
  const url = /http:[^\s,]+/.exec(printed)?.[0];
  if (!url) throw new Error("attractor serve did not start.");

  async function request(path, body) {
    const response = await fetch(url + path, {
      method: body ? "POST" : "GET",
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
      body: JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
    return response.json();
  }

  return {
    url,
    port: new URL(url).port,
    loginUrl: `${url}/?token=${token}`,
    request,
    async kill() {
      child.kill("SIGKILL");
      await exited;
    },
  };
}

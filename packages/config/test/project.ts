import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { loadConfig } from "../src/index.js";

export const USER = "home/.config/attractor/config.toml";
export const PROJECT = "work/.attractor/config.toml";
export const DOTENV = "work/.env";

/** A home and a project of their own, in `home` and `work`. */
export function createProject(files: Record<string, string | Uint8Array> = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "config-")));
  function write(name: string, data: string | Uint8Array): void {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), data);
  }
  mkdirSync(join(root, "work/.git"), { recursive: true });
  for (const [name, data] of Object.entries(files)) write(name, data);
  // Nothing can listen on port 0, so no test finds this machine's Ollama.
  const base = { HOME: join(root, "home"), OLLAMA_HOST: "127.0.0.1:0" };
  const load = (env = {}, flags = {}, workspace = "work") =>
    loadConfig({ workspace: join(root, workspace), env: { ...base, ...env }, flags });
  return { root, write, load };
}

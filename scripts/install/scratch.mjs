// Folders, and an environment with none of this machine's keys, for what has been installed.
import { execFile, spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "attractor-install-")));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

/** A new folder that holds these files. */
export function folderWith(files = {}) {
  const folder = mkdtempSync(join(scratch, "folder-"));
  writeFiles(folder, files);
  return folder;
}

export function writeFiles(folder, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
}

const optionsFor = (cwd, variables) => ({
  cwd,
  env: { PATH: process.env.PATH, HOME: folderWith(), OLLAMA_HOST: "127.0.0.1:0", ...variables },
  timeout: 120_000,
});

/** Runs a program to its end and gives its stdout. It throws unless the program succeeds. */
export async function outputOf(program, args, cwd, variables) {
  const running = promisify(execFile)(program, args, optionsFor(cwd, variables));
  running.child.stdin.end();
  return (await running).stdout;
}

export const start = (program, args, cwd, variables) =>
  spawn(program, args, { ...optionsFor(cwd, variables), stdio: ["ignore", "pipe", "inherit"] });

/** Calls `use` with the variables that lead to a scripted provider. */
export async function withProvider(script, use) {
  const { startScriptedServer } = await import("../../packages/llm/dist/testing/index.js");
  const server = await startScriptedServer(script);
  try {
    return await use(server.env);
  } finally {
    await server.close();
  }
}

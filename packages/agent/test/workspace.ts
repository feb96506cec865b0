import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { LocalExecutionEnvironment } from "../src/local/local-environment.js";

/** A new folder that holds the given files. */
export function folderWith(files = {}, parent = tmpdir()) {
  const path = mkdtempSync(join(parent, "work-"));
  const write = (name, content) => {
    mkdirSync(dirname(join(path, name)), { recursive: true });
    writeFileSync(join(path, name), content);
  };
  for (const [name, content] of Object.entries(files)) write(name, content);
  return {
    path,
    write,
    at: (name) => join(path, name),
    read: (name, encoding = "utf8") => readFileSync(join(path, name), encoding),
  };
}

/** Calls tools in an environment as one session would. */
export function callerFor(environment) {
  onTestFinished(() => environment.cleanup());
  const context = { environment, signal: new AbortController().signal, fileVersions: new Map() };
  const prepare = (tool, args) => {
    const prepared = tool.prepare(args);
    if (!prepared.ok) throw new Error(prepared.error);
    return prepared.invocation;
  };
  return {
    environment,
    context,
    prepare,
    call: (tool, args, more = {}) => prepare(tool, args).run({ ...context, ...more }),
    exec: (command, more = {}) => environment.execCommand(command, { timeoutMs: 20_000, ...more }),
  };
}

/** A folder with files, and a local environment in it. */
export function workspace(files = {}, options = {}) {
  const folder = folderWith(files);
  return { ...folder, ...callerFor(new LocalExecutionEnvironment({ workingDirectory: folder.path, ...options })) };
}

export const bytes = (text) => Buffer.from(text, "latin1");

/** Runs git in a folder, with an identity. */
export const gitIn =
  (cwd) =>
  (...args) =>
    execFileSync("git", ["-c", "user.name=T", "-c", "user.email=t@example.com", ...args], {
      cwd,
      encoding: "utf8",
      stdio: "pipe",
    });

import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Readable, Writable } from "node:stream";
import type { EnvironmentOptions, Masker } from "@attractor/agent";
import type { AgentDefinition } from "../agents/definition.js";

export interface LaunchRequest {
  readonly name: string;
  readonly definition: AgentDefinition;
  /** Only with `write` may it change the workspace. */
  readonly access: "none" | "read" | "write";
  /** How the run would confine a model's commands here: the workspace, its variables, the sandbox and what is open. */
  readonly sandbox: EnvironmentOptions & { readonly workingDirectory: string };
  /** The user's variables with the providers' keys, of which the agent may get its own. */
  readonly hostEnv: Readonly<Record<string, string | undefined>>;
  /** A Unix socket that the agent must be able to connect to, alone in its folder. */
  readonly socket?: string;
  readonly masker: Masker;
  readonly signal: AbortSignal;
}

export interface AgentProcess {
  readonly stdin: Writable;
  readonly stdout: Readable;
  /** Resolves when the process has ended, with how it did and the end of its standard error. */
  readonly exited: Promise<{ readonly code: number | null; readonly signal: string | null; readonly stderr: string }>;
  /** The program that connects its own standard streams to `socket`, as the agent must start it. */
  readonly bridge?: { readonly command: string; readonly args: readonly string[] };
  /** Ends it and all that it has started. */
  stop(): Promise<void>;
}

const STDERR_KEPT = 4000;
const BRIDGE =
  'process.stdin.pipe(require("net").connect(process.argv[1]).on("close", process.exit)).pipe(process.stdout)';

/** Starts an agent's process in the workspace. */
export async function launchAgent({ definition, sandbox, socket }: LaunchRequest): Promise<AgentProcess> {
  const child = spawn(definition.command, definition.args ?? [], {
    cwd: sandbox.workingDirectory,
    env: { ...sandbox.env, ...definition.env },
  });
  let stderr = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    stderr = (stderr + text).slice(-STDERR_KEPT);
  });
  const exited: AgentProcess["exited"] = new Promise((resolve) =>
    child.on("exit", (code, signal) => resolve({ code, signal, stderr })),
  );
  await once(child, "spawn");
  return {
    stdin: child.stdin,
    stdout: child.stdout,
    exited,
    bridge: socket === undefined ? undefined : { command: process.execPath, args: ["-e", BRIDGE, socket] },
    async stop() {
      child.kill("SIGKILL");
      await exited;
    },
  };
}

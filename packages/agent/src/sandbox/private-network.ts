import { spawn } from "node:child_process";
import { once } from "node:events";
import { Socket } from "node:net";
import { type HostVariables, trustedPath, tryProgram } from "./try-program.js";

/** A network with nothing but its own loopback, which all commands of one sandbox share. */
export interface PrivateNetwork {
  /** What to put before a command to run it there. */
  enter: string[];
  isOpen(): boolean;
  close(): void;
}

/**
 * Keeps a network namespace alive, so that one command can reach the server that another started.
 * Undefined where it cannot be entered again; each command then gets an empty network of its own.
 */
export async function openPrivateNetwork(env: HostVariables, trial: string[]): Promise<PrivateNetwork | undefined> {
  // The holder waits on its input, which ends when we do.
  const holding = ["--unshare-user", "--unshare-net", "--ro-bind", "/", "/", "/bin/sh", "-c", "echo $$; read _"];
  const holder = spawn("bwrap", holding, {
    cwd: "/",
    env: { PATH: trustedPath(env) },
    detached: true,
    stdio: ["pipe", "pipe", "ignore"],
  });
  const close = (): void => void holder.stdin.destroy();
  const [line] = await Promise.race([once(holder.stdout, "data"), once(holder, "exit")]).catch(() => []);
  holder.unref();
  for (const stream of [holder.stdin, holder.stdout]) if (stream instanceof Socket) stream.unref();

  const enter = ["nsenter", `--target=${Number(String(line))}`, "--user", "--net", "--preserve-credentials", "--"];
  if (line instanceof Buffer && (await tryProgram([...enter, ...trial], env)).status === "ok") {
    return { enter, close, isOpen: () => holder.exitCode === null && holder.signalCode === null };
  }
  close();
  return undefined;
}

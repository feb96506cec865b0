import { spawn } from "node:child_process";

/** Each runs `cat` on a pipe from us, so that it ends when we do, however we end. */
const INHIBITORS: Partial<Record<NodeJS.Platform, readonly [string, ...string[]]>> = {
  darwin: ["caffeinate", "-i", "cat"],
  linux: ["systemd-inhibit", "--what=idle:sleep", "--who=attractor", "--why=A pipeline is running", "cat"],
};

/** Keeps the machine from sleeping until the returned function is called. Where it cannot, it does nothing. */
export function keepAwake(env: NodeJS.ProcessEnv): () => void {
  const [program, ...args] = INHIBITORS[process.platform] ?? [];
  if (program === undefined) return () => undefined;
  const inhibitor = spawn(program, args, { env, stdio: ["pipe", "ignore", "ignore"], detached: true });
  const release = (): void => void inhibitor.stdin.destroy();
  inhibitor.on("error", release).unref();
  return release;
}

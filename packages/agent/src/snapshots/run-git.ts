import { statAt } from "../environment/local-files.js";
import type { RawText } from "../git/raw-text.js";
import { SnapshotError } from "./snapshot-error.js";

export interface GitResult {
  exitCode: number;
  stdout: RawText;
  stderr: RawText;
}

/** Runs git with these variables and no others. Its exit code is for the caller to judge. */
export async function runGit(
  args: string[],
  cwd: string,
  env: Record<string, string | undefined>,
  input: RawText = "",
): Promise<GitResult> {
  if (!statAt(cwd)) throw new SnapshotError(`Snapshots need the folder ${cwd}, which does not exist.`);
  const { execa } = await import("execa");
  const result = await execa("git", args, {
    cwd,
    env,
    extendEnv: false,
    // Ctrl-C at the terminal must not stop a restore halfway.
    detached: true,
    input: Buffer.from(input, "latin1"),
    encoding: "buffer",
    maxBuffer: 500_000_000,
    stripFinalNewline: false,
    reject: false,
  });
  if (result.code === "ENOENT") throw new SnapshotError("Snapshots need git, which is not on the PATH. Install it.");
  if (result.exitCode === undefined || result.isMaxBuffer) throw new SnapshotError(result.shortMessage);
  const raw = (bytes: Uint8Array): RawText => Buffer.from(bytes).toString("latin1");
  return { exitCode: result.exitCode, stdout: raw(result.stdout), stderr: raw(result.stderr) };
}

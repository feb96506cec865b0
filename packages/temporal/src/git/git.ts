import { execa } from "execa";
import { withoutCredentials } from "./remote-url.js";

export type Variables = Readonly<Record<string, string | undefined>>;

export interface GitOptions {
  readonly cwd?: string;
  readonly env?: Variables;
  readonly input?: Uint8Array;
  readonly timeoutMs?: number;
  readonly signal?: AbortSignal;
}

/** Git's own complaint. */
export class GitError extends Error {
  override readonly name = "GitError";
}

/** Variables that would point git at another repository, as they do inside a git hook. */
const REDIRECTING = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX)$/;
const SETTINGS = ["core.hooksPath=/dev/null", "core.fsmonitor=false", "http.lowSpeedLimit=1", "http.lowSpeedTime=60"];

/** Runs git in one place, with the user's credentials but no hook and no prompt. */
export class Git {
  readonly #cwd: string;
  readonly #env: Variables;

  constructor(cwd: string, variables: Variables, own: Variables = {}) {
    const inherited = Object.entries(variables).filter(([name]) => !REDIRECTING.test(name));
    this.#cwd = cwd;
    this.#env = { ...Object.fromEntries(inherited), GIT_TERMINAL_PROMPT: "0", GCM_INTERACTIVE: "never", ...own };
  }

  async bytes(args: readonly string[], options: GitOptions = {}): Promise<Buffer> {
    const result = await execa("git", [...SETTINGS.flatMap((setting) => ["-c", setting]), ...args], {
      cwd: options.cwd ?? this.#cwd,
      env: { ...this.#env, ...options.env },
      extendEnv: false,
      ...(options.input ? { input: options.input } : { stdin: "ignore" }),
      encoding: "buffer",
      maxBuffer: 2 ** 31,
      stripFinalNewline: false,
      timeout: options.timeoutMs,
      cancelSignal: options.signal,
      // With no terminal, ssh cannot ask for a password either.
      detached: true,
      reject: false,
    });
    if (!result.failed) return Buffer.from(result.stdout.buffer, result.stdout.byteOffset, result.stdout.length);
    options.signal?.throwIfAborted();
    if (result.code === "ENOENT") throw new GitError("git is not on the PATH. Install it.");
    if (result.timedOut) throw new GitError(`git had no answer in ${(options.timeoutMs ?? 0) / 1000} s.`);
    const complaint = Buffer.from(result.stderr ?? []).toString() || `git ${args[0]} failed.`;
    throw new GitError(withoutCredentials(complaint.trim().replace(/\s*\n\s*/g, " ")));
  }

  /** Its output, less the line end. */
  async text(args: readonly string[], options?: GitOptions): Promise<string> {
    return (await this.bytes(args, options)).toString().replace(/\n$/, "");
  }

  /** The fields of `-z` output, one character for each byte, so that names which are not UTF-8 survive. */
  async fields(args: readonly string[], options?: GitOptions): Promise<string[]> {
    return (await this.bytes(args, options)).toString("latin1").split("\0").slice(0, -1);
  }
}

export function asFields(fields: readonly string[]): Buffer {
  return Buffer.from(fields.map((field) => `${field}\0`).join(""), "latin1");
}

/** The result of a command whose failure is an answer: there is no such thing. */
export function orNothing<T>(result: Promise<T>): Promise<T | undefined> {
  return result.catch((error: unknown) => (error instanceof GitError ? undefined : Promise.reject(error)));
}

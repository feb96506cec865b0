import { unlink, writeFile } from "node:fs/promises";
import { homedir, release, type } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import type {
  DirEntry,
  ExecOptions,
  ExecResult,
  ExecutionEnvironment,
  FileInfo,
  GrepOptions,
  GrepResult,
} from "../environment/execution-environment.js";
import { fileInfoAt, readBytesAt, saveFile } from "../environment/local-files.js";
import { resolveLinks, startingAt } from "../environment/paths.js";
import type { SearchScope } from "../search/query.js";
import { decodeFile } from "../text/file-encoding.js";
import { splitLines } from "../text/lines.js";
import type { ProcessGroup } from "./process-groups.js";
import { bashPath, type Launch, runProcess } from "./run-process.js";
import { ScratchFolder } from "./scratch-folder.js";
import type { RunningProgram } from "./spawn-program.js";
import { type EnvPolicy, filterVariables, UNATTENDED, type Variables } from "./variables.js";

/** Where commands run, and with which variables. */
export interface LocalEnvironmentOptions {
  /** The current directory by default. */
  workingDirectory?: string;
  /** The variables to start from; this process's by default. */
  env?: Record<string, string | undefined>;
  /** `filtered` by default, which leaves out keys, tokens and passwords. */
  envPolicy?: EnvPolicy;
}

/** Linux refuses an argument of 128 KB, so a longer command is run from a file. */
const MAX_INLINE_COMMAND_BYTES = 100_000;

/** Runs tools on this machine, unconfined. */
export class LocalExecutionEnvironment implements ExecutionEnvironment {
  readonly workingDirectory: string;
  readonly platform: string = process.platform;
  readonly osVersion: string = `${type()} ${release()}`;
  readonly sandboxed: boolean = false;
  /** @internal */
  protected readonly scratch = new ScratchFolder();
  readonly #variables: Variables;
  readonly #groups = new Set<ProcessGroup>();
  /** Those of them whose command has finished. */
  readonly #leftBehind = new Set<ProcessGroup>();

  constructor({ workingDirectory = ".", env = process.env, envPolicy = "filtered" }: LocalEnvironmentOptions = {}) {
    this.workingDirectory = resolveLinks(resolve(workingDirectory));
    this.#variables = { ...filterVariables(env, envPolicy), ...UNATTENDED };
  }

  async initialize(): Promise<void> {
    await this.#directory(".");
  }

  async cleanup(): Promise<void> {
    await Promise.all([...this.#groups].map((group) => group.end()));
    await this.scratch.remove();
  }

  async realPath(path: string): Promise<string> {
    const expanded = path.replace(/^~(?=\/|$)/, () => this.#variables.HOME ?? homedir());
    return resolveLinks(startingAt(this.workingDirectory, expanded));
  }

  async readFile(path: string, offset = 1, limit = Number.POSITIVE_INFINITY): Promise<string> {
    const { text } = decodeFile(await this.readBytes(path));
    const lines = splitLines(text).slice(offset - 1, offset - 1 + limit);
    return lines.join("").toWellFormed();
  }

  async readBytes(path: string, range?: { start: number; end: number }): Promise<Uint8Array> {
    return readBytesAt(await this.#reach(path, "read"), range);
  }

  async writeFile(path: string, content: string | Uint8Array, options: { mode?: number } = {}): Promise<void> {
    await saveFile(await this.#reach(path, "write"), content, options.mode);
  }

  async deleteFile(path: string): Promise<void> {
    await unlink(join(await this.#reach(dirname(path), "write"), basename(path)));
  }

  async fileExists(path: string): Promise<boolean> {
    return (await this.fileInfo(path)) !== undefined;
  }

  async fileInfo(path: string): Promise<FileInfo | undefined> {
    return fileInfoAt(await this.realPath(path));
  }

  async listDirectory(path: string, depth: number): Promise<DirEntry[]> {
    const { listDirectory } = await import("../search/list-directory.js");
    return listDirectory(await this.#searchScope(path), depth);
  }

  async grep(pattern: string, path: string, options: GrepOptions = {}): Promise<GrepResult> {
    const { grep } = await import("../search/grep.js");
    return grep(pattern, await this.#searchScope(path, options.signal), options);
  }

  async glob(pattern: string, path: string, options: { signal?: AbortSignal } = {}): Promise<string[]> {
    const { glob, splitPattern } = await import("../search/glob.js");
    await this.#directory(path);
    const { base, rest } = splitPattern(pattern);
    const start = base.startsWith("~") ? base : startingAt(path, base);
    if ((await this.fileInfo(start))?.kind !== "directory") return [];
    return glob(rest, await this.#searchScope(start, options.signal));
  }

  async execCommand(command: string, options: ExecOptions): Promise<ExecResult> {
    if (process.platform === "win32") throw new Error("Commands need bash and process groups. On Windows, use WSL.");
    if (command.includes("\0")) throw new Error("A command cannot contain a NUL character.");
    const cwd = await this.#directory(options.workingDirectory ?? ".");
    const argv = [bashPath(), "--norc", "-c", command];
    if (Buffer.byteLength(command) > MAX_INLINE_COMMAND_BYTES) {
      const script = this.scratch.newFile("command");
      await writeFile(script, command, { flag: "wx" });
      argv.splice(2, 2, script);
    }
    return this.run(this.launchOf({ argv, env: options.env ?? {} }, cwd), options);
  }

  async hasBackgroundProcess(): Promise<boolean> {
    for (const group of this.#leftBehind) if (await group.endsWithin(0)) this.#leftBehind.delete(group);
    return this.#leftBehind.size > 0;
  }

  /**
   * Starts a long-lived program in the workspace, with these variables added. A sandbox overrides this to wrap it.
   * @internal
   */
  async start(program: Pick<Launch, "argv" | "env">): Promise<RunningProgram> {
    const { spawnProgram } = await import("./spawn-program.js");
    return spawnProgram(this.launchOf(program), false);
  }

  /** @internal */
  protected launchOf({ argv, env }: Pick<Launch, "argv" | "env">, cwd = this.workingDirectory): Launch {
    return { argv, cwd, env: { ...this.#variables, PWD: cwd, ...env } };
  }

  /**
   * Starts a command's shell. A sandbox overrides this to wrap it.
   * @internal
   */
  protected run(launch: Launch, options: ExecOptions): Promise<ExecResult> {
    return runProcess(launch, options, {
      groups: this.#groups,
      leftBehind: this.#leftBehind,
      overflowFile: () => this.scratch.newFile("output"),
    });
  }

  /**
   * Why a real path may not be used, if it may not. A sandbox adds to this.
   * @internal
   */
  protected refusal(realPath: string, _use: "read" | "write"): string | undefined {
    const holdsVariables = realPath.startsWith("/proc/") && realPath.endsWith("/environ");
    return holdsVariables ? `${realPath} holds a process's variables, keys among them, and is not shown.` : undefined;
  }

  async #reach(path: string, use: "read" | "write"): Promise<string> {
    const realPath = await this.realPath(path);
    const refusal = this.refusal(realPath, use);
    if (refusal) throw new Error(refusal);
    return realPath;
  }

  async #directory(path: string): Promise<string> {
    const realPath = await this.realPath(path);
    const kind = fileInfoAt(realPath)?.kind;
    if (kind === "directory") return realPath;
    throw new Error(kind ? `${realPath} is not a directory.` : `The directory ${realPath} does not exist.`);
  }

  async #searchScope(path: string, signal?: AbortSignal): Promise<SearchScope> {
    const realPath = await this.#reach(path, "read");
    if (!fileInfoAt(realPath)) throw new Error(`Path not found: ${path}`);
    return {
      path: realPath,
      workingDirectory: this.workingDirectory,
      searchPath: this.#variables.PATH,
      isVisible: (found) => this.refusal(found, "read") === undefined,
      signal,
    };
  }
}

import { type ChildProcess, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { renameSync } from "node:fs";
import { entryAt, removeTree } from "./entries.js";

/** A tree may have folders that cannot be written, as Go's module cache has. */
const SCRIPT = 'rm -rf -- "$1" || { find "$1" -type d -exec chmod u+rwx {} \\; ; rm -rf -- "$1"; }';

/**
 * A whole copy on its way out. `rm` is several times faster than Node, and can still take half a minute on a disk that
 * trims each file. So it is a process of its own, which goes on to its end even if this one exits.
 */
export class Removal {
  /** Where the copy lies meanwhile, so that `rm` cannot reach one that is made in its place. */
  readonly path: string;
  readonly #process: ChildProcess;
  #isRunning = true;
  #waiting = 0;

  private constructor(copy: string) {
    this.path = `${copy}.gone-${randomUUID().slice(0, 8)}`;
    renameSync(copy, this.path);
    const options = { cwd: "/", env: { PATH: process.env.PATH }, stdio: "ignore", detached: true } as const;
    this.#process = spawn("/bin/sh", ["-c", SCRIPT, "sh", this.path], options);
    const ended = (): void => {
      this.#isRunning = false;
    };
    this.#process.on("error", ended).on("exit", ended).unref();
  }

  /** Begins to remove what is at an absolute path, if anything is. */
  static of(copy: string): Removal | undefined {
    return entryAt(copy) && new Removal(copy);
  }

  get isRunning(): boolean {
    return this.#isRunning;
  }

  /** Waits until the copy is gone, and rejects if it cannot be removed. The signal ends only the wait, and quietly. */
  async wait(signal?: AbortSignal): Promise<void> {
    if (this.#isRunning) {
      if (this.#waiting++ === 0) this.#process.ref();
      await Promise.allSettled([once(this.#process, "exit", { signal })]);
      if (--this.#waiting === 0) this.#process.unref();
    }
    if (!this.#isRunning) await removeTree(this.path);
  }
}

import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { cleanUpOnExit } from "./watchdog.js";

/** A session that floods its output again and again must not fill the disk. */
const KEPT_FILES = 8;

/** A private temporary folder that is made when first needed, and does not outlive us. */
export class ScratchFolder {
  #made: { path: string; unwatch: () => void } | undefined;
  readonly #files: string[] = [];
  readonly #parent: string | undefined;

  /** The temporary folder of macOS has so long a path that a socket's would not fit below it. */
  constructor(parent = process.platform === "darwin" ? "/tmp" : undefined) {
    this.#parent = parent;
  }

  get path(): string {
    if (!this.#made) {
      const path = realpathSync(mkdtempSync(join(this.#parent ?? tmpdir(), "attractor-")));
      this.#made = { path, unwatch: cleanUpOnExit({ folder: path }) };
    }
    return this.#made.path;
  }

  /** The path for a new file, for which the oldest one makes room. */
  newFile(kind: string): string {
    const path = join(this.path, `${kind}-${crypto.randomUUID().slice(0, 8)}`);
    this.#files.push(path);
    for (const old of this.#files.splice(0, this.#files.length - KEPT_FILES)) rmSync(old, { force: true });
    return path;
  }

  async remove(): Promise<void> {
    const made = this.#made;
    if (!made) return;
    this.#made = undefined;
    // A folder that resists, as read-only caches do, is not worth failing for. It stays on the watcher's list.
    await rm(made.path, { recursive: true, force: true, maxRetries: 2 }).then(made.unwatch, () => undefined);
  }
}

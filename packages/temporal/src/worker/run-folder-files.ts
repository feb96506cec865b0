import { closeSync, lstatSync, openSync, readdirSync, readSync } from "node:fs";
import { join, relative } from "node:path";
import type { Masker } from "@attractor/agent";
import { FILES_FOLDER } from "../git/journal-pages.js";

/** Hosts refuse much larger files. Of a longer log, the end is kept. */
const MOST_FILE_BYTES = 20_000_000;

/** The files of a run folder that a checkpoint has yet to take. */
export class RunFolderFiles {
  readonly #runDir: string;
  readonly #masker: Masker;
  #stamps = new Map<string, string>();

  constructor(runDir: string, masker: Masker) {
    this.#runDir = runDir;
    this.#masker = masker;
  }

  /** By their paths in a checkpoint. They count as changed until `markSaved` is called. */
  changed(): { files: [string, Uint8Array][]; markSaved(): void } {
    const stamps = new Map<string, string>();
    const files: [string, Uint8Array][] = [];
    // What has a dot in front there, such as the pipeline's scripts, is written anew for each attempt.
    const paths = readdirSync(this.#runDir).flatMap((name) => (name.startsWith(".") ? [] : join(this.#runDir, name)));
    for (const path of paths) {
      // A model may have left a link here, which must not be followed.
      const stats = lstatSync(path, { throwIfNoEntry: false });
      if (stats?.isDirectory()) {
        for (const name of readdirSync(path)) if (name.toLowerCase() !== ".git") paths.push(join(path, name));
      }
      if (!stats?.isFile()) continue;
      stamps.set(path, `${stats.ino} ${stats.size} ${stats.mtimeMs}`);
      if (stamps.get(path) === this.#stamps.get(path)) continue;
      files.push([
        join(FILES_FOLDER, relative(this.#runDir, path)),
        this.#masker.maskBytes(tailOfFile(path, stats.size)),
      ]);
    }
    const markSaved = (): void => {
      this.#stamps = stamps;
    };
    return { files, markSaved };
  }
}

function tailOfFile(path: string, size: number): Buffer {
  const tail = Buffer.alloc(Math.min(size, MOST_FILE_BYTES));
  const descriptor = openSync(path, "r");
  try {
    return tail.subarray(0, readSync(descriptor, tail, 0, tail.length, size - tail.length));
  } finally {
    closeSync(descriptor);
  }
}

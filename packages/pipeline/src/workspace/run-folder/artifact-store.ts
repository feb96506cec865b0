import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileName, writeJson } from "./files.js";

/** What is known of an artifact without reading it. */
export interface ArtifactInfo {
  readonly id: string;
  readonly name: string;
  readonly sizeBytes: number;
  readonly storedAt: string;
}

const INFO = ".info.json";

/** Named JSON values that are too large for the context. Each is a file, so that it survives a restart. */
export class ArtifactStore {
  readonly #folder: string;

  constructor(runDir: string) {
    this.#folder = join(runDir, "artifacts");
  }

  /** Keeps a value, in place of any with this id. */
  store(id: string, name: string, data: unknown): ArtifactInfo {
    const sizeBytes = Buffer.byteLength(JSON.stringify(data ?? null));
    const info = { id, name, sizeBytes, storedAt: new Date().toISOString() };
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    writeJson(this.#path(id, ".json"), data ?? null);
    writeJson(this.#path(id, INFO), info);
    return info;
  }

  /** The value with this id. It throws if there is none. */
  retrieve(id: string): unknown {
    if (!this.has(id)) throw new Error(`There is no artifact "${id}".`);
    return JSON.parse(readFileSync(this.#path(id, ".json"), "utf8"));
  }

  has(id: string): boolean {
    return existsSync(this.#path(id, INFO));
  }

  list(): ArtifactInfo[] {
    const names = existsSync(this.#folder) ? readdirSync(this.#folder).sort() : [];
    return names
      .filter((name) => name.endsWith(INFO))
      .map((name) => JSON.parse(readFileSync(join(this.#folder, name), "utf8")));
  }

  remove(id: string): void {
    for (const ending of [INFO, ".json"]) rmSync(this.#path(id, ending), { force: true });
  }

  clear(): void {
    for (const { id } of this.list()) this.remove(id);
  }

  #path(id: string, ending: string): string {
    return join(this.#folder, fileName(id) + ending);
  }
}

import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { entryAt } from "./entries.js";

/** `copy` names the copy that a branch was given. `base` and `head` are the snapshots that it began and ended as. */
type Note = "copy" | "base" | "head";

/** What is kept of an isolated branch until it is merged or dropped. It outlasts the branch's hold on a copy. */
export class BranchFolder {
  readonly path: string;

  constructor(path: string) {
    this.path = path;
  }

  /** The top of its copy. Release 0.1.0 kept that in this folder. */
  get top(): string {
    const copy = this.read("copy");
    return join(copy === undefined ? this.path : join(dirname(this.path), copy), "workspace");
  }

  /** Whether its work is in its copy. `base` is written last, so a copy that a crash cut short counts for nothing. */
  get holdsCopy(): boolean {
    return this.has("base") && !this.has("head");
  }

  /** When it began to work. */
  get beganAtMs(): number {
    return entryAt(join(this.path, "base"))?.mtimeMs ?? 0;
  }

  /** What it wrote to ignored files, once it has ended. */
  get ignored(): string {
    return join(this.path, "ignored");
  }

  has(note: Note): boolean {
    return existsSync(join(this.path, note));
  }

  read(note: Note): string | undefined {
    return this.has(note) ? readFileSync(join(this.path, note), "utf8") : undefined;
  }

  write(note: Note, text: string): void {
    mkdirSync(this.path, { recursive: true, mode: 0o700 });
    writeFileSync(join(this.path, `${note}.new`), text);
    renameSync(join(this.path, `${note}.new`), join(this.path, note));
  }

  erase(note: Note): void {
    rmSync(join(this.path, note), { force: true });
  }
}

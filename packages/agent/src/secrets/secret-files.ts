import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { decodeFile, isBinary } from "../text/file-encoding.js";
import { hasSecretName } from "./recognize.js";

export const MAX_SECRET_FILE_BYTES = 1_000_000;
/** The nearest ones are taken. A file beyond them is still read when a call names it. */
const MAX_FOLDERS = 2000;
const OTHER_PEOPLES_FOLDER =
  /^(?:\.git|node_modules|bower_components|\.?venv|site-packages|__pycache__|\.tox|\.pnpm-store|\.cache|\.gradle|\.next|target|vendor)$/;
const STARTUP_FILES = [".profile", ".bash_profile", ".bash_login", ".bashrc", ".zshenv", ".zprofile", ".zshrc"];

export interface SecretFile {
  /** From the workspace. */
  readonly path: string;
  readonly text: string;
  /** Then it may lead to a place that commands cannot read. */
  readonly isLink: boolean;
}

/** A workspace's `.env` files and their kin. After the first look, only what has changed is read again. */
export class SecretFiles {
  readonly #workspace: string;
  /** By path, how each looked when it was last read. */
  readonly #folders = new Map<string, string | undefined>();
  readonly #files = new Map<string, { stamp?: string; isLink: boolean }>();
  readonly #above: readonly string[];

  constructor(workspace: string) {
    this.#workspace = workspace;
    this.#above = foldersUpToRepository(workspace);
    for (const folder of [workspace, ...this.#above]) this.#folders.set(folder, undefined);
  }

  /** The files that are new or have changed since the last call. */
  changed(): SecretFile[] {
    // A map's iterator also visits what is added meanwhile, so this goes breadth first.
    for (const [folder, seen] of this.#folders) {
      const stamp = stampOf(folder);
      if (stamp === undefined && folder !== this.#workspace) this.#folders.delete(folder);
      else if (stamp !== seen) this.#list(folder, stamp);
    }
    return [...this.#files].flatMap(([path, file]) => {
      const stamp = stampOf(path);
      if (stamp === file.stamp) return [];
      file.stamp = stamp;
      const text = textOf(path);
      return text === undefined ? [] : { path: relative(this.#workspace, path), text, isLink: file.isLink };
    });
  }

  #list(folder: string, stamp: string | undefined): void {
    this.#folders.set(folder, stamp);
    const prefix = `${relative(this.#workspace, folder)}/`;
    for (const entry of unlessUnreadable(() => readdirSync(folder, { withFileTypes: true })) ?? []) {
      if (entry.isDirectory()) this.#addFolder(folder, entry.name);
      else if (hasSecretName(prefix + entry.name)) {
        const path = join(folder, entry.name);
        this.#files.set(path, { ...this.#files.get(path), isLink: entry.isSymbolicLink() });
      }
    }
  }

  #addFolder(parent: string, name: string): void {
    if (this.#folders.size >= MAX_FOLDERS || OTHER_PEOPLES_FOLDER.test(name) || this.#above.includes(parent)) return;
    const path = join(parent, name);
    if (!this.#folders.has(path)) this.#folders.set(path, undefined);
  }
}

/** The files that a user's shells start from. A sandbox shows them, as commands source them to find their tools. */
export function startupFiles(userHome: string): Pick<SecretFile, "path" | "text">[] {
  return STARTUP_FILES.flatMap((path) => {
    const text = textOf(join(userHome, path));
    return text === undefined ? [] : { path, text };
  });
}

/** The secret files that lie in a folder itself, such as `~/.env`. */
export function secretPathsIn(folder: string): string[] {
  const names = unlessUnreadable(() => readdirSync(folder)) ?? [];
  return names.filter(hasSecretName).map((name) => join(folder, name));
}

/** A package of a monorepo often takes its `.env` from the top. */
function foldersUpToRepository(workspace: string): string[] {
  const above: string[] = [];
  for (let folder = workspace; !existsSync(join(folder, ".git")); folder = dirname(folder)) {
    if (folder === dirname(folder)) return [];
    above.push(dirname(folder));
  }
  return above;
}

function stampOf(path: string): string | undefined {
  const stats = unlessUnreadable(() => statSync(path, { throwIfNoEntry: false }));
  return stats && `${stats.ino} ${stats.size} ${stats.ctimeMs}`;
}

/** Nothing for what is no text file, is too large or cannot be read. */
export function textOf(path: string): string | undefined {
  return unlessUnreadable(() => {
    const stats = statSync(path);
    const bytes = stats.isFile() && stats.size <= MAX_SECRET_FILE_BYTES ? readFileSync(path) : undefined;
    return bytes && !isBinary(bytes) ? decodeFile(bytes).text : undefined;
  });
}

/** What we cannot read, a command cannot print either. */
function unlessUnreadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

import { existsSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import ignore, { type Ignore } from "ignore";
import { textAt } from "../environment/local-files.js";
import { ancestorsOf, isInside } from "../environment/paths.js";
import type { SearchScope } from "./query.js";

/** The .gitignore files that apply to a search, read as they are needed. */
export class IgnoreRules {
  /** The highest folder whose .gitignore counts. */
  readonly root: string;
  readonly #files = new Map<string, Ignore | undefined>();

  constructor({ path, workingDirectory }: Pick<SearchScope, "path" | "workingDirectory">) {
    const repository = ancestorsOf(path).find((folder) => existsSync(join(folder, ".git")));
    this.root = repository ?? (isInside(path, workingDirectory) ? workingDirectory : path);
    // Whoever names an ignored folder wants to see what is in it.
    const below = ancestorsOf(path).filter((folder) => folder.length > this.root.length);
    if (below.some((folder) => this.ignores(folder, true))) this.root = path;
  }

  /** Whether an entry is ignored, given that the folder which holds it is not. The nearest rule wins. */
  ignores(path: string, isDirectory: boolean): boolean {
    if (path.endsWith("/.git")) return true;
    for (let folder = dirname(path); ; folder = dirname(folder)) {
      const verdict = this.#rulesIn(folder)?.test(relative(folder, path) + (isDirectory ? "/" : ""));
      if (verdict?.ignored || verdict?.unignored) return verdict.ignored;
      if (folder.length <= this.root.length) return false;
    }
  }

  #rulesIn(folder: string): Ignore | undefined {
    if (!this.#files.has(folder)) this.#files.set(folder, readRules(join(folder, ".gitignore")));
    return this.#files.get(folder);
  }
}

function readRules(file: string): Ignore | undefined {
  const text = textAt(file);
  return text ? ignore({ ignorecase: false, allowRelativePaths: true }).add(text) : undefined;
}

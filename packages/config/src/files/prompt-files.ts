import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { promptProblems } from "@attractor/pipeline/internal/values";
import { SettingsError } from "../sections/setting.js";
import type { Project } from "./places.js";
import { extensionFolders } from "./places.js";
import { readText } from "./read-text.js";

/** A file that replaces a shipped prompt. */
export interface PromptFile {
  readonly name: string;
  readonly path: string;
  /** False while it waits for the project to be trusted. */
  readonly trusted: boolean;
}

/** Hidden files, and editors' backups. */
const LEFT_BY_TOOLS = /^[.#]|~$|\.(bak|orig|swp)$/;

/** The user's files, and then the project's, which take precedence. */
export function promptFiles(project: Project): PromptFile[] {
  return extensionFolders(project, "prompts").flatMap(({ path, trusted }) =>
    filesIn(path).map((file) => ({ name: file.replace(/\.md$/i, ""), path: join(path, file), trusted })),
  );
}

/** The texts that replace shipped prompts. It throws for a name or a placeholder that is misspelt. */
export function readPrompts(project: Project): Record<string, string> {
  const files = promptFiles(project).flatMap((file) =>
    file.trusted ? { ...file, text: readText(file.path) ?? "" } : [],
  );
  const problems = files.flatMap(({ name, path, text }) =>
    promptProblems(name, text).map((problem) => `${path}: ${problem}`),
  );
  if (problems.length > 0) throw new SettingsError(problems.join("\n"));
  return Object.fromEntries(files.map(({ name, text }) => [name, text]));
}

function filesIn(folder: string): string[] {
  try {
    if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
    return readdirSync(folder)
      .filter((file) => !LEFT_BY_TOOLS.test(file))
      .sort();
  } catch (cause) {
    if (!(cause instanceof Error)) throw cause;
    if ("code" in cause && cause.code === "ENOTDIR") return [];
    throw new SettingsError(`Cannot read ${folder}: ${cause.message}`, { cause });
  }
}

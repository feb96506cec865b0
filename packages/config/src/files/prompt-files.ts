import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { SettingsError } from "../sections/setting.js";
import { extensionFolders, type Project } from "./locations.js";

/** A file that replaces a shipped prompt. */
interface PromptFile {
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

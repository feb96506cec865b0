import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { codeLanguageOf } from "@attractor/agent/internal";
import { fileNames, type Snippet } from "./snippet.js";

/** Whether a word names a snippet. One with a dot or a slash names a file. */
export function isSnippetName(word: string): boolean {
  return /^[\p{L}\p{N}_][\p{L}\p{N}_-]{0,63}$/u.test(word);
}

/** Named snippets, kept between sessions. Each is a folder of ordinary source files. */
export class SnippetStore {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  names(): string[] {
    return existsSync(this.#folder) ? readdirSync(this.#folder).filter(isSnippetName).sort() : [];
  }

  get(name: string): Snippet | undefined {
    if (!this.names().includes(name)) return undefined;
    const files = readdirSync(join(this.#folder, name));
    const language = codeLanguageOf(files.find((file) => /^snippet\.\w+$/.test(file)) ?? "");
    if (!language) return undefined;
    const read = (file: string): string => readFileSync(join(this.#folder, name, file), "utf8");
    const { code, tests } = fileNames(language);
    return { language, code: read(code), tests: files.includes(tests) ? read(tests) : undefined };
  }

  put(name: string, snippet: Snippet): void {
    const folder = join(this.#folder, name);
    const { code, tests } = fileNames(snippet.language);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, code), snippet.code);
    if (snippet.tests) writeFileSync(join(folder, tests), snippet.tests);
    const kept = snippet.tests ? [code, tests] : [code];
    for (const file of readdirSync(folder).filter((each) => !kept.includes(each)))
      rmSync(join(folder, file), { recursive: true });
  }

  delete(name: string): void {
    if (!this.names().includes(name)) throw new Error(`There is no snippet "${name}".`);
    rmSync(join(this.#folder, name), { recursive: true });
  }
}

import { existsSync, statSync } from "node:fs";
import { readdir, realpath } from "node:fs/promises";
import { join } from "node:path";
import { messageOf } from "@attractor/agent/internal";
import * as z from "zod";
import { readUserFile } from "./user-files.js";

/** A user's command or skill. */
export interface PromptFile {
  readonly name: string;
  readonly path: string;
  readonly description: string;
  readonly usage: string | undefined;
  readonly body: string;
}

const MAX_ENTRIES = 2000;
const FRONT_MATTER = /^\s*---[ \t]*\n(?:([\s\S]*?)\n)??---[ \t]*(?:\n|$)/;
const NAME = /^[\w-]+(:[\w-]+)*$/;

/** `argument-hint: [file]` is a list to YAML, and a hint to its author. */
const text = z
  .union([z.string(), z.array(z.string()).transform((words) => `[${words.join(", ")}]`)])
  .optional()
  .catch(undefined);
const fieldsSchema = z.object({ description: text, "argument-hint": text }).catch({});

/**
 * The Markdown files in some folders, by name: `review.md` and `review/SKILL.md` are both `review`, and the command
 * `git/sync.md` is `git:sync`. A later folder wins. A file that cannot be used is left out, with a warning.
 */
export async function readPromptFiles(
  folders: readonly string[],
  kind: "commands" | "skills",
  warn: (message: string) => void,
): Promise<PromptFile[]> {
  const files = new Map<string, PromptFile>();
  const skip = (path: string) => (error: unknown) => void warn(`${path} is left out. ${messageOf(error)}`);
  for (const folder of folders.filter(existsSync)) {
    for (const file of (await candidatesIn(folder, kind).catch(skip(folder))) ?? []) {
      const name = file.replace(/(\/SKILL)?\.md$/i, "").replaceAll("/", ":");
      const path = join(folder, file);
      const read = await readPromptFile(name, path).catch(skip(path));
      if (read) files.set(name, read);
    }
  }
  return [...files.values()];
}

async function candidatesIn(folder: string, kind: "commands" | "skills"): Promise<string[]> {
  const files = kind === "commands" ? await entriesBelow(folder) : await entriesIn(folder);
  const skills =
    kind === "skills" ? files.map((name) => `${name}/SKILL.md`).filter((file) => existsSync(join(folder, file))) : [];
  return [...files.filter((name) => /\.md$/i.test(name)), ...skills];
}

async function entriesIn(folder: string): Promise<string[]> {
  return (await readdir(folder)).filter((name) => !name.startsWith(".")).sort();
}

/** Links are followed, but a repository's may go round in a circle or lead to the whole disk. */
async function entriesBelow(root: string): Promise<string[]> {
  const paths = await entriesIn(root);
  const visited = new Set([await realpath(root)]);
  for (const path of paths) {
    if (paths.length > MAX_ENTRIES) throw new Error(`It holds more than ${MAX_ENTRIES} files.`);
    if (!statSync(join(root, path), { throwIfNoEntry: false })?.isDirectory()) continue;
    const folder = await realpath(join(root, path));
    if (visited.has(folder)) continue;
    visited.add(folder);
    for (const name of await entriesIn(folder)) paths.push(`${path}/${name}`);
  }
  return paths.sort();
}

async function readPromptFile(name: string, path: string): Promise<PromptFile> {
  if (!NAME.test(name)) throw new Error("Its name may hold only letters, digits, - and _.");
  // A cloned repository could otherwise have any file of the user's sent to the model.
  if (!/\.md$/i.test(await realpath(path))) throw new Error("It links to a file that is not Markdown.");
  const content = await readUserFile(path);
  const [head = "", frontMatter] = FRONT_MATTER.exec(content) ?? [];
  const fields = fieldsSchema.parse(frontMatter && (await parseFields(frontMatter)));
  const body = content.slice(head.length).trim();
  if (body === "") throw new Error("It has no text.");
  const description = fields.description ?? body.split("\n", 1)[0]?.replace(/^#+\s*/, "") ?? "";
  return { name, path, description: description.replace(/\s+/g, " ").trim(), usage: fields["argument-hint"], body };
}

/** People write `description: Fix: this`, which is not YAML, so such a head is read line by line. */
async function parseFields(frontMatter: string): Promise<unknown> {
  // In a bundle, a CommonJS module that is loaded late has only its default export.
  const { default: yaml } = await import("yaml");
  const document = yaml.parseDocument(frontMatter, { schema: "failsafe" });
  if (document.errors.length === 0) return document.toJS();
  return Object.fromEntries(
    Array.from(frontMatter.matchAll(/^([\w-]+):[ \t]*(.*)$/gm), ([, key, value]) => [key, value]),
  );
}

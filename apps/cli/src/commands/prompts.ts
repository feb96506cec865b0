import { join } from "node:path";
import { type Config, promptFiles } from "@attractor/config";
import { shippedPrompts } from "@attractor/pipeline";
import { promptProblems } from "@attractor/pipeline/internal";
import { formatTable, harmlessLine } from "@attractor/tui/text";
import type { Command } from "commander";
import { cwdFlag, jsonFlag } from "../flags/common.js";
import { readSettings } from "../settings/read-settings.js";
import { UsageError } from "../terminal/errors.js";
import { print, printJson } from "../terminal/print.js";
import { writeOutput } from "../terminal/write-output.js";

interface PromptsFlags {
  readonly copy?: boolean;
  readonly cwd?: string;
  readonly json?: boolean;
}

interface PromptListing {
  readonly name: string;
  /** False for a file that is named after no prompt. */
  readonly known: boolean;
  /** The file that replaces the shipped text, or that has the unknown name. */
  readonly file?: string;
  /** A file that would replace it, were the project trusted. */
  readonly untrustedFile?: string;
}

export function define(command: Command): void {
  command
    .argument("[name]", "print this prompt as it is shipped")
    .option("--copy", "write it to the project's .attractor/prompts, to edit")
    .addOption(cwdFlag())
    .addOption(jsonFlag("prompt"))
    .action(prompts);
}

async function prompts(name: string | undefined, { copy, cwd, json }: PromptsFlags): Promise<void> {
  if (name === undefined && copy) throw new UsageError("Name the prompt to copy: attractor prompts verifier --copy");
  if (name === undefined) return list(readSettings({ workspace: cwd }), json);
  const text = new Map(Object.entries(shippedPrompts)).get(name);
  if (text === undefined) throw new UsageError(promptProblems(name, "").join("\n"));
  if (copy) return copyToProject(readSettings({ workspace: cwd }), name, text, json);
  if (json) printJson({ name, text });
  else print(text.trimEnd());
}

function list(config: Config, json = false): void {
  const listings = listingsOf(config);
  if (json) listings.forEach(printJson);
  else print(formatTable(listings.map((listing) => [listing.name, originOf(listing)].map(harmlessLine))).join("\n"));
}

function listingsOf(config: Config): PromptListing[] {
  const files = promptFiles(config);
  const names = new Set([...Object.keys(shippedPrompts), ...files.map(({ name }) => name)]);
  return [...names].sort().map((name) => {
    const own = files.filter((file) => file.name === name);
    if (!Object.hasOwn(shippedPrompts, name)) return { name, known: false, file: own.at(-1)?.path };
    const file = own.findLast(({ trusted }) => trusted)?.path;
    return { name, known: true, file, untrustedFile: own.find(({ trusted }) => !trusted)?.path };
  });
}

function originOf({ known, file = "shipped", untrustedFile }: PromptListing): string {
  if (!known) return `${file} names no prompt`;
  return untrustedFile ? `${file} (${untrustedFile} waits for attractor trust)` : file;
}

async function copyToProject({ locations, trusted }: Config, name: string, text: string, json = false): Promise<void> {
  const file = join(locations.project, ".attractor", "prompts", `${name}.md`);
  await writeOutput(file, text, { makeFolder: true });
  if (json) printJson({ name, file, trusted });
  else print(`Wrote ${file}. New runs use it${trusted ? "" : " once you have run: attractor trust"}`);
}

import { join } from "node:path";
import { type Config, promptFiles } from "@attractor/config";
import { shippedPrompts } from "@attractor/pipeline";
import { promptProblems } from "@attractor/pipeline/internal";
import { formatTable, harmlessLine } from "@attractor/tui/text";
import type { Command } from "commander";
import { cwdFlag } from "../common-flags.js";
import { readSettings } from "../settings.js";
import { print } from "../terminal/print.js";
import { UsageError } from "../usage-error.js";
import { writeOutput } from "../write-output.js";

export function define(command: Command): void {
  command
    .argument("[name]", "print this prompt as it is shipped")
    .option("--copy", "write it to the project's .attractor/prompts, to edit")
    .addOption(cwdFlag())
    .action(prompts);
}

async function prompts(name: string | undefined, { copy, cwd }: { copy?: boolean; cwd?: string }): Promise<void> {
  if (name === undefined && copy) throw new UsageError("Name the prompt to copy: attractor prompts verifier --copy");
  if (name === undefined) return list(readSettings({ workspace: cwd }));
  const text = new Map(Object.entries(shippedPrompts)).get(name);
  if (text === undefined) throw new UsageError(promptProblems(name, "").join("\n"));
  return copy ? copyToProject(readSettings({ workspace: cwd }), name, text) : print(text.trimEnd());
}

function list(config: Config): void {
  const files = promptFiles(config);
  const names = new Set([...Object.keys(shippedPrompts), ...files.map(({ name }) => name)]);
  const rows = [...names].sort().map((name) => {
    const own = files.filter((file) => file.name === name);
    if (!Object.hasOwn(shippedPrompts, name)) return [name, `${own.at(-1)?.path} names no prompt`];
    const waiting = own.find(({ trusted }) => !trusted);
    const used = own.findLast(({ trusted }) => trusted)?.path ?? "shipped";
    return [name, waiting ? `${used} (${waiting.path} waits for attractor trust)` : used];
  });
  print(formatTable(rows.map((row) => row.map(harmlessLine))).join("\n"));
}

async function copyToProject({ places, trusted }: Config, name: string, text: string): Promise<void> {
  const path = join(places.project, ".attractor", "prompts", `${name}.md`);
  await writeOutput(path, text, { makeFolder: true });
  print(`Wrote ${path}. New runs use it${trusted ? "" : " once you have run: attractor trust"}`);
}

import { projectMemory } from "@attractor/pipeline";
import type { MemoryEntry, ProjectMemory } from "@attractor/store";
import { memoryTable } from "@attractor/tui/listings";
import type { Command } from "commander";
import { cwdFlag, jsonFlag, limitFlag } from "../flags/common.js";
import { withStore } from "../settings/read-settings.js";
import { ExitStatus, UsageError } from "../terminal/errors.js";
import { print, printError, printJson } from "../terminal/print.js";

interface MemoryFlags {
  readonly cwd?: string;
  readonly limit?: number;
  readonly all?: boolean;
  readonly json?: boolean;
}

export function define(command: Command): void {
  command
    .command("list", { isDefault: true })
    .description("List the newest entries")
    .addOption(limitFlag(50))
    .option("--all", "list every entry")
    .showHelpAfterError("The commands of `attractor memory` are list, search and forget.")
    .action(list);
  command
    .command("search")
    .description("List the entries that match best")
    .argument("<text...>", "any words; put -- before one that starts with a dash")
    .addOption(limitFlag(10))
    .action(search);
  command
    .command("forget")
    .description("Delete entries")
    .argument("[id...]", "an entry's id")
    .option("--all", "delete every entry of this project")
    .action(forget);
  for (const each of command.commands) {
    each.addOption(cwdFlag()).addOption(jsonFlag("entry"));
  }
}

function list(flags: MemoryFlags): Promise<void> {
  return withMemory(flags, (memory) => {
    const lack = `Nothing is remembered of ${memory.project} yet. \`attractor do\` and \`attractor run --memory\` add to it.`;
    show(memory.list(flags.all ? undefined : flags.limit), flags, lack);
  });
}

function search(words: readonly string[], flags: MemoryFlags): Promise<void> {
  return withMemory(flags, (memory) =>
    show(memory.search(words.join(" "), flags.limit), flags, `No entry of ${memory.project} matches.`),
  );
}

function forget(ids: readonly string[], flags: MemoryFlags): Promise<void> {
  if (ids.length > 0 === Boolean(flags.all)) throw new UsageError("Give either entries' ids or --all.");
  return withMemory(flags, (memory) => {
    if (flags.all) {
      const count = memory.forgetAll();
      return flags.json
        ? printJson({ forgotten: count })
        : print(`Forgot every entry of ${memory.project} (${count}).`);
    }
    for (const written of ids) {
      const id = Number(/^#?(\d{1,15})$/.exec(written)?.[1] ?? 0);
      if (!memory.forget(id)) {
        printError(`error: ${memory.project} has no entry "${written}". \`attractor memory list\` shows the ids.`);
        process.exitCode = ExitStatus.notStarted;
      } else if (flags.json) printJson({ id, forgotten: 1 });
      else print(`Forgot ${id}.`);
    }
  });
}

function withMemory({ cwd = "." }: MemoryFlags, use: (memory: ProjectMemory) => void): Promise<void> {
  return withStore((store, { env }) => use(projectMemory(store, cwd, { env })), { workspace: cwd });
}

function show(entries: readonly MemoryEntry[], { json }: MemoryFlags, lack: string): void {
  if (json) entries.forEach(printJson);
  else if (entries.length === 0) printError(lack);
  else print(memoryTable(entries));
}

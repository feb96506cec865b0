import { realpathSync } from "node:fs";
import { deleteSession, exportSession, findSession, listSessions, type StoredSession } from "@attractor/agent";
import { addSpend, discardedBySession, listSome, sessionsIn } from "@attractor/agent/internal";
import type { Store } from "@attractor/store";
import { sessionsTable } from "@attractor/tui/listings";
import { harmless, harmlessLine } from "@attractor/tui/text";
import type { Command } from "commander";
import { jsonFlag, limitFlag } from "../flags/common.js";
import { parseText } from "../flags/values.js";
import { withStore } from "../settings/read-settings.js";
import { ExitStatus, UsageError } from "../terminal/errors.js";
import { print, printError, printJson } from "../terminal/print.js";
import { writeOutput } from "../terminal/write-output.js";

const SESSION_ARGUMENT = "a session's id, the start of it, or `last`";
const PATHS_NAMED = 10;

export function define(command: Command): void {
  command
    .command("list", { isDefault: true })
    .description("List the newest sessions")
    .addOption(limitFlag(20))
    .option("--all", "list every session")
    .addOption(jsonFlag("session"))
    .showHelpAfterError("The commands of `attractor sessions` are list, show, export and delete.")
    .action(list);
  command
    .command("show")
    .description("Show a session's state, cost and conversation")
    .argument("[id]", SESSION_ARGUMENT, "last")
    .option("--json", "print all but the conversation as one line of JSON")
    .action(show);
  command
    .command("export")
    .description("Write a session as Markdown")
    .argument("[id]", SESSION_ARGUMENT, "last")
    .option("-o, --output <file>", "write to this new file, not to stdout", parseText)
    .action(write);
  command
    .command("delete")
    .alias("rm")
    .description("Delete sessions")
    .argument("<id...>", SESSION_ARGUMENT)
    .option("--force", "also sessions that hold the only copy of work that they deleted")
    .addOption(jsonFlag("session that is deleted"))
    .action(remove);
}

async function list({ limit, all, json }: { limit: number; all?: boolean; json?: boolean }): Promise<void> {
  const sessions = (await withStore((store) => listSessions(store, all ? {} : { limit }))).map(listingOf);
  if (json) return sessions.forEach(printJson);
  if (sessions.length === 0) return printError("There are no sessions yet. Start one with: attractor agent");
  print(sessionsTable(sessions));
}

function show(id: string, { json }: { json?: boolean }): Promise<void> {
  return withStore((store) => {
    const session = listingOf(find(store, id));
    if (json) return printJson(session);
    print(exportSession(store, session.sessionId).trimEnd());
    printError(`\nIts last turn: ${session.status}. To go on: attractor resume ${session.sessionId}`);
  });
}

async function write(id: string, { output }: { output?: string }): Promise<void> {
  const markdown = await withStore((store) => exportSession(store, find(store, id).id));
  if (output === undefined) {
    process.stdout.write(process.stdout.isTTY ? harmless(markdown) : markdown);
    return;
  }
  await writeOutput(output, markdown, { remedy: "Give another name." });
  printError(`Wrote ${output}.`);
}

function remove(ids: readonly string[], { json, force }: { json?: boolean; force?: boolean }): Promise<void> {
  return withStore(async (store) => {
    // All are looked up first, so that a mistyped id deletes nothing.
    const sessions = ids.map((id) => find(store, id, "delete"));
    const part = sessions.find(({ parentId }) => parentId !== undefined);
    if (part) throw new UsageError(`${part.id} is a part of ${part.parentId}, and is deleted with it.`);
    for (const [id, session] of new Map(sessions.map((each) => [each.id, each]))) {
      const discarded = force ? [] : await discardedBySession(store, session);
      if (discarded.length > 0) {
        const paths = listSome(discarded.map(harmlessLine), PATHS_NAMED);
        const way = `Bring it back with \`attractor undo ${id}\`, a turn at a time, or delete it all with --force.`;
        printError(`error: Session ${id} holds the only copy of work that it deleted: ${paths}. ${way}`);
        process.exitCode = ExitStatus.notStarted;
        continue;
      }
      await deleteSession(store, id);
      if (json) printJson({ sessionId: id, deleted: true });
      else print(`Deleted ${id}.`);
    }
  });
}

/** `last` is this folder's, as for `agent --continue`. Another folder's is named, and never deleted. */
function find(store: Store, id: string, use: "read" | "delete" = "read"): StoredSession {
  const [own] = id === "last" ? sessionsIn(store, realpathSync(".")) : [findSession(store, id)];
  if (own) return own;
  const [newest] = listSessions(store, { limit: 1 });
  if (!newest) throw new UsageError("There are no sessions yet.");
  const where = `This folder has no session. The newest is ${newest.id}, in ${newest.summary.workingDirectory}.`;
  if (use === "delete") throw new UsageError(`${where} Give its id if you mean that one.`);
  printError(where);
  return newest;
}

function listingOf({ id: sessionId, createdAt, updatedAt, summary }: StoredSession) {
  const { title, status, model, provider, workingDirectory } = summary;
  const spend = addSpend(summary.spend, summary.subagentSpend);
  return { sessionId, title, status, model, provider, workingDirectory, createdAt, updatedAt, ...spend };
}

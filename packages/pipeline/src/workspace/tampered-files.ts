// Protected files that a stage changed and no snapshot could put back, such as an installed test runner. Tests that pass
// on them prove nothing, so Attractor's home has a note of their content, which outlasts the run and holds for any copy.
import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { findGitLayout } from "@attractor/agent/internal";
import * as z from "zod";
import { listPaths } from "../record/list-paths.js";
import { RunError } from "../record/run-error.js";
import { originalOf } from "./project.js";
import { writeJson } from "./run-folder/files.js";
import { contentHash } from "./set-aside.js";
import { statAt } from "./stat-at.js";

const noteSchema = z.object({
  /** The top of the user's checkout, or else the workspace. The paths start there. */
  project: z.string(),
  files: z.array(z.object({ path: z.string(), hash: z.string(), modifiedAt: z.number() })),
});
type Note = z.infer<typeof noteSchema>;

/** The files that are still as one run left them. */
export interface Tampering {
  readonly runId: string;
  /** From the workspace. */
  readonly paths: readonly string[];
  /** Deleting this file accepts them as they are. */
  readonly noteFile: string;
}

/** Notes files as they are in `folder`, which is the run's workspace or a copy of it. One that is gone passes no test. */
export async function noteTampering(
  home: string,
  { runId, workspace }: { readonly runId: string; readonly workspace: string },
  folder: string,
  paths: readonly string[],
): Promise<void> {
  const noteFile = join(notesIn(home), `${runId}.json`);
  const top = topOf(workspace);
  const files = readNote(noteFile)?.files ?? [];
  for (const name of paths) {
    const [path, hash] = [relative(top, join(workspace, name)), await contentHash(join(folder, name))];
    if (hash !== undefined && !files.some((file) => file.path === path && file.hash === hash))
      files.push({ path, hash, modifiedAt: modifiedAt(join(folder, name)) });
  }
  if (files.length === 0) return;
  mkdirSync(notesIn(home), { recursive: true, mode: 0o700 });
  writeJson(noteFile, { project: originalOf(top), files } satisfies Note);
}

/** What runs have left so in a workspace's project. A project that has been moved or copied is known by the files' times. */
export async function findTampering(home: string, workspace: string): Promise<Tampering[]> {
  const names = existsSync(notesIn(home)) ? readdirSync(notesIn(home)).filter((name) => name.endsWith(".json")) : [];
  const top = topOf(workspace);
  const found: Tampering[] = [];
  for (const name of names) {
    const noteFile = join(notesIn(home), name);
    const note = readNote(noteFile);
    const paths = new Set<string>();
    for (const { path, hash, modifiedAt: then } of note?.files ?? []) {
      const file = join(top, path);
      const isOurs = note?.project === originalOf(top) || modifiedAt(file) === then;
      if (isOurs && (await contentHash(file)) === hash) paths.add(relative(workspace, file));
    }
    if (paths.size > 0) found.push({ runId: name.replace(/\.json$/, ""), paths: [...paths], noteFile });
  }
  return found;
}

/** Why no run may start, and what to do. */
export function describeTampering({ runId, paths, noteFile }: Tampering): string {
  return (
    `Run ${runId} changed protected files that could not be restored, and they are still as it left them: ` +
    `${listPaths(paths)}. Put them back, as by deleting and installing them again. To accept them as they are, delete ${noteFile}`
  ).toWellFormed();
}

function notesIn(home: string): string {
  return join(home, "tampered");
}

function topOf(workspace: string): string {
  return findGitLayout(workspace)?.root ?? workspace;
}

/** In whole seconds, which is all that some ways of copying keep. */
function modifiedAt(file: string): number {
  return Number((statAt(file)?.mtimeMs ?? 0n) / 1000n);
}

function readNote(file: string): Note | undefined {
  if (!existsSync(file)) return undefined;
  try {
    return noteSchema.parse(JSON.parse(readFileSync(file, "utf8")));
  } catch (cause) {
    const message = `${file}, a note of protected files that a run changed, cannot be read. Delete it to go on without it.`;
    throw new RunError("not_ready", message, { cause });
  }
}

import { basename, dirname, join } from "node:path";
import type { ExecutionEnvironment } from "../environment/execution-environment.js";
import {
  assertFresh,
  type EditContext,
  type FileState,
  loadFile,
  textToEdit,
  textToShow,
  versionOf,
  versionsAfterEdit,
} from "../environment/file-state.js";
import { shownFrom } from "../environment/paths.js";
import { messageOf } from "../environment/system-error.js";
import { encodeFile, replaceWhole } from "../text/file-encoding.js";
import { unifiedDiff } from "../text/unified-diff.js";
import { applyHunks } from "./apply-hunks.js";
import type { PatchOperation } from "./parse-patch.js";

/** A file as it is, and as the patch leaves it. */
interface FileChange {
  before: FileState;
  after: FileState["content"];
  /** Whether the path is a symbolic link that is to be removed, and not the file that it leads to. */
  isLink?: boolean;
}

/** All that a patch will do, worked out before anything is written. */
export interface PatchPlan {
  changes: FileChange[];
  diff: string;
  /** One line for each operation. */
  summary: string[];
  fileVersions: Record<string, string>;
}

/** Applies a patch in memory, so that each operation sees the result of those before it. */
export async function planPatch(operations: PatchOperation[], context: EditContext): Promise<PatchPlan> {
  const { environment } = context;
  const changes = new Map<string, FileChange>();
  const summary: string[] = [];

  async function open(path: string): Promise<FileChange> {
    const before = await loadFile(environment, path);
    const change = changes.get(before.realPath) ?? { before, after: before.content };
    changes.set(before.realPath, change);
    return change;
  }

  async function entryOf(path: string): Promise<string> {
    return join(await environment.realPath(dirname(path)), basename(path));
  }

  async function replace(path: string, bytes: Uint8Array, mode?: number): Promise<void> {
    const change = await open(path);
    assertFresh(change.before, context);
    // Deleting a path and adding it again is how models rewrite a file, so a link there stays.
    const entry = await entryOf(path);
    if (changes.get(entry)?.isLink) changes.delete(entry);
    change.after = { bytes, mode: mode ?? change.before.content?.mode };
  }

  async function remove(path: string, change: FileChange): Promise<void> {
    const entry = await entryOf(path);
    if (entry === change.before.realPath) change.after = undefined;
    else {
      const name = shownFrom(environment.workingDirectory, entry);
      changes.set(entry, { before: { ...change.before, realPath: entry, name }, after: undefined, isLink: true });
    }
  }

  for (const operation of operations) {
    const { path } = operation;
    if (operation.kind === "add") {
      const { content } = (await open(path)).before;
      const added = replaceWhole(content?.bytes, operation.lines.map((line) => `${line}\n`).join(""));
      await replace(path, encodeFile(added, path));
      summary.push(content ? [`Replaced all of ${path}.`, ...added.remarks].join(" ") : `Added ${path}`);
      continue;
    }
    const change = await open(path);
    if (!change.after || changes.get(await entryOf(path))?.isLink) throw new Error(`File not found: ${path}`);
    if (operation.kind === "delete") {
      assertFresh(change.before, context);
      await remove(path, change);
      summary.push(`Deleted ${path}`);
      continue;
    }

    let { bytes } = change.after;
    let remark = "";
    if (operation.hunks.length > 0) {
      const { text, encoding } = textToEdit({ ...change.before, content: change.after });
      const result = applyHunks(text, operation.hunks, path);
      bytes = encodeFile({ text: result.text, encoding }, path);
      if (result.loose) remark = " (a loose match: spaces or punctuation differed)";
    }
    const { moveTo } = operation;
    if (moveTo && (await open(moveTo)) !== change) {
      await replace(moveTo, bytes, change.after.mode);
      await remove(path, change);
      summary.push(`Moved ${path} to ${moveTo}${remark}`);
    } else {
      change.after = { ...change.after, bytes };
      summary.push(`Updated ${path}${remark}`);
    }
  }

  const made = [...changes.values()].filter(({ before, after }) => after !== before.content);
  const versions = made.flatMap(({ before, after }) => {
    if (!after) return [];
    return Object.entries(
      before.content ? versionsAfterEdit(before, after.bytes, context) : { [before.realPath]: versionOf(after.bytes) },
    );
  });
  return { changes: made, diff: made.map(diffOf).join(""), summary, fileVersions: Object.fromEntries(versions) };
}

function diffOf({ before: { name, content }, after, isLink }: FileChange): string {
  const oldText = isLink ? "(a symbolic link)\n" : content && textToShow(content.bytes);
  return unifiedDiff(
    oldText === undefined ? undefined : { path: name, text: oldText },
    after && { path: name, text: textToShow(after.bytes) },
  );
}

/** Writes all of a patch's changes, or, if one fails, takes back those that were made. */
export async function commitChanges(changes: FileChange[], environment: ExecutionEnvironment): Promise<void> {
  const put = (path: string, content: FileChange["after"]): Promise<void> =>
    content ? environment.writeFile(path, content.bytes, { mode: content.mode }) : environment.deleteFile(path);

  // Deletions come after writes so that a crash loses nothing, and links last, as a link cannot be put back.
  const rank = ({ after, isLink }: FileChange): number => (after ? 0 : isLink ? 2 : 1);
  const made: FileChange[] = [];
  try {
    for (const change of changes.toSorted((a, b) => rank(a) - rank(b))) {
      await put(change.before.realPath, change.after);
      made.push(change);
    }
  } catch (error) {
    const stuck: string[] = [];
    for (const { before, isLink } of made.reverse()) {
      if (isLink) stuck.push(before.name);
      else await put(before.realPath, before.content).catch(() => stuck.push(before.name));
    }
    const outcome = stuck.length > 0 ? `These could not be put back: ${stuck.join(", ")}.` : "No file was changed.";
    throw new Error(`${messageOf(error)}\n${outcome}`, { cause: error });
  }
}

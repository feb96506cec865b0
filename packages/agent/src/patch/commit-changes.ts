import type { ExecutionEnvironment } from "../environment/execution-environment.js";
import { messageOf } from "../environment/system-error.js";
import type { FileChange } from "./plan-patch.js";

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

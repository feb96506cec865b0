import { lstatSync, renameSync, symlinkSync } from "node:fs";
import { ancestorsOf, linkTarget, shownFrom } from "../environment/paths.js";
import { messageOf } from "../environment/system-error.js";
import { cleanUpOnExit } from "../local/watchdog.js";

const LOOK_EVERY_MS = 200;

/**
 * A mount can guard neither a path that does not exist nor a link. So while a program runs, and after it even if we are
 * killed, whatever takes the place of one is renamed, and the link is put back. The result looks once more, and ends that.
 */
export function guardPaths(paths: readonly string[], workspace: string, onNote: (note: string) => void): () => void {
  const guards = [...new Set(paths)].flatMap((path) => {
    const link = linkTarget(path);
    return link === undefined && isThere(path) ? [] : { path, link, unwatch: cleanUpOnExit({ guard: path, link }) };
  });
  const oldLinks = new Set(paths.flatMap(ancestorsOf).filter((path) => linkTarget(path) !== undefined));

  const restore = (path: string, link: string | undefined): void => {
    if (link === undefined ? !isThere(path) : linkTarget(path) === link) return;
    // If a new link leads to the file, the link is the new thing, and the file may be anybody's.
    const isNewLink = (part: string): boolean => linkTarget(part) !== undefined && !oldLinks.has(part);
    const created = ancestorsOf(path).findLast(isNewLink) ?? path;
    if (isThere(created)) {
      const aside = `${created}.rejected-${Date.now()}`;
      renameSync(created, aside);
      const [name, newName] = [created, aside].map((each) => shownFrom(workspace, each));
      onNote(
        `An agent may not write ${name}, which decides what runs outside the sandbox. It was renamed to ${newName}.`,
      );
    }
    if (link !== undefined) symlinkSync(link, path);
  };
  const look = (): string[] =>
    guards.flatMap(({ path, link }) => {
      try {
        restore(path, link);
        return [];
      } catch (error) {
        return `Check ${path}, which an agent may have written: ${messageOf(error)}.`;
      }
    });

  const timer = setInterval(look, LOOK_EVERY_MS).unref();
  return () => {
    clearInterval(timer);
    for (const failure of look()) onNote(failure);
    for (const { unwatch } of guards) unwatch();
  };
}

function isThere(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch {
    // A file stands where one of its folders would be, or we may not look there.
    return false;
  }
}

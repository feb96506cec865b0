import { renameSync } from "node:fs";
import { statAt } from "../environment/local-files.js";
import { ancestorsOf, linkTarget, shownFrom } from "../environment/paths.js";

/**
 * A protected file that does not exist cannot be mounted read-only, so one that a command has created is put out of
 * action afterwards. `path` had no links in it before the command. The result is a note for the model, if any.
 */
export function setAsideIfCreated(path: string, workspace: string): string[] {
  if (!statAt(path) && linkTarget(path) === undefined) return [];
  // If a link now leads to the file, the link is the new thing, and the file may be anybody's.
  const created = ancestorsOf(path).findLast((part) => linkTarget(part) !== undefined) ?? path;
  const aside = `${created}.rejected-${Date.now()}`;
  renameSync(created, aside);
  const [name, newName] = [created, aside].map((each) => shownFrom(workspace, each));
  return [`Creating ${name} needs the user's approval, so it was renamed to ${newName}.`];
}

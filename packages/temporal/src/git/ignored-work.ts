import { join } from "node:path";
import { foldersAbove, isRemade, orNothing } from "@attractor/agent/internal";
import { EMPTY_TREE, type Repository } from "./repository.js";

/**
 * What a workspace wrote to ignored files in `folder`, as entries of a tree. `tip` is the commit of its ignored files, and
 * `outer` that of the workspace which it began as. Dependencies and caches do not count.
 */
export async function ignoredWork(
  repository: Repository,
  { tip, outer }: { readonly tip: string; readonly outer: string | undefined },
  folder = "",
): Promise<string[]> {
  const { git } = repository;
  const base = outer && (await orNothing(git.text(["merge-base", outer, tip])));
  const [after = EMPTY_TREE, before = EMPTY_TREE] = await repository.treesOf(base ? [tip, base] : [tip], folder);
  const fields = await git.fields(["diff-tree", "-r", "-z", "--no-renames", "--diff-filter=d", before, after]);
  // The files are in no checkout, so only their names tell.
  const isKept = (path: string, isFolder: boolean): boolean => !isRemade(join(repository.folder, path), isFolder);
  return fields.flatMap((field, index) => {
    const [, mode, , id] = field.split(" ");
    const path = fields[index + 1] ?? "";
    const isWork = index % 2 === 0 && isKept(path, false) && foldersAbove(path).every((above) => isKept(above, true));
    return isWork ? `${mode} ${id}\t${path}` : [];
  });
}

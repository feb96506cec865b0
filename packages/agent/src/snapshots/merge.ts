import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { asInput, foldersAbove, type RawText } from "../git/raw-text.js";
import { type Entry, type GitStore, sameEntry } from "./git-store.js";

const NO_ENTRY: Entry = { mode: "0", blob: "0".repeat(40) };

/** A three-way merge of snapshots, line by line where both sides changed a text file. It touches no workspace. */
export async function merge(
  store: GitStore,
  base: string,
  ours: string,
  theirs: string,
): Promise<{ id: string } | { conflicts: RawText[] }> {
  const [ourChanges, theirChanges] = await Promise.all([store.changes(base, ours), store.changes(base, theirs)]);
  const conflicts = new Set<RawText>();
  const updates = new Map<RawText, Entry>();

  for (const [name, { before, after }] of theirChanges) {
    const ourChange = ourChanges.get(name);
    if (ourChange && sameEntry(ourChange.after, after)) continue;
    const merged = ourChange ? await mergeFile(store, before, ourChange.after, after) : (after ?? NO_ENTRY);
    if (merged) updates.set(name, merged);
    else conflicts.add(name);
  }
  // One side may have put a file where the other has a folder.
  for (const [one, other] of [[ourChanges, theirChanges] as const, [theirChanges, ourChanges] as const]) {
    const folders = [...one].flatMap(([name, { after }]) => (after ? foldersAbove(name) : []));
    for (const folder of folders) if (other.get(folder)?.after) conflicts.add(folder);
  }
  if (conflicts.size > 0) return { conflicts: [...conflicts].sort() };

  return store.withScratchFile(async (index) => {
    const entries = [...updates].map(([name, { mode, blob }]) => `${mode} ${blob}\t${name}`);
    await store.git(["read-tree", ours], { index });
    await store.git(["update-index", "-z", "--replace", "--index-info"], { index, input: asInput(entries) });
    return { id: (await store.git(["write-tree"], { index })).trim() };
  });
}

async function mergeFile(
  store: GitStore,
  base: Entry | undefined,
  ours: Entry | undefined,
  theirs: Entry | undefined,
): Promise<Entry | undefined> {
  if (!base || !ours || !theirs || [base, ours, theirs].some(({ mode }) => !mode.startsWith("100"))) return undefined;
  const mode = ours.mode === base.mode ? theirs.mode : ours.mode;
  if (ours.blob === base.blob) return { mode, blob: theirs.blob };
  if (theirs.blob === base.blob || theirs.blob === ours.blob) return { mode, blob: ours.blob };

  return store.withScratchFile(async (folder) => {
    await mkdir(folder);
    const files = await Promise.all(
      [ours, base, theirs].map(async ({ blob }) => {
        await writeFile(join(folder, blob), await store.git(["cat-file", "blob", blob]), "latin1");
        return join(folder, blob);
      }),
    );
    // It fails alike for overlapping changes and for binary files.
    const { exitCode, stdout } = await store.tryGit(["merge-file", "--stdout", "--quiet", ...files]);
    if (exitCode !== 0) return undefined;
    return { mode, blob: (await store.git(["hash-object", "-w", "--stdin"], { input: stdout })).trim() };
  });
}

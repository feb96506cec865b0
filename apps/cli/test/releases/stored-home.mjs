// A home names its workspaces by absolute path. A stored one has a made-up root, which each copy replaces with its own.
import { cpSync, mkdirSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { release, type } from "node:os";
import { basename, dirname, join } from "node:path";
import Libsql from "libsql";

const STORED_ROOT = "/stored-release";

const COLUMNS = { journals: "summary", records: "data", inbox: "data", memories: "project" };

/** Copies the home and the workspaces under `root` into a folder that git can keep. */
export function storeHome(root, target, ids) {
  replaceIn(root, root, STORED_ROOT);
  // System prompts name the kernel.
  replaceIn(root, `OS version: ${type()} ${release()}`, `OS version: ${type()}`);
  cpSync(root, target, {
    recursive: true,
    filter: (path) => !/^(locks|reserve|scans)$|\.db-(wal|shm)$/.test(basename(path)),
  });
  // Git keeps no repository inside its own, and no empty folder.
  renameAll(target, ".git", "dot-git");
  const isEmptyFolder = (path) =>
    statSync(join(target, path)).isDirectory() && readdirSync(join(target, path)).length === 0;
  const emptyFolders = readdirSync(target, { recursive: true }).filter(isEmptyFolder);
  writeFileSync(join(target, "contents.json"), `${JSON.stringify({ ids, emptyFolders }, null, 2)}\n`);
}

/** Makes a working copy of a stored home in `root`, and gives the ids of its runs and sessions. */
export function restoreHome(stored, root) {
  cpSync(stored, root, { recursive: true });
  const { ids, emptyFolders } = JSON.parse(readFileSync(join(root, "contents.json"), "utf8"));
  for (const folder of emptyFolders) mkdirSync(join(root, folder), { recursive: true });
  renameAll(root, "dot-git", ".git");
  replaceIn(root, STORED_ROOT, root);
  return ids;
}

function renameAll(folder, from, to) {
  const paths = readdirSync(folder, { recursive: true }).filter((path) => basename(path) === from);
  for (const path of paths) renameSync(join(folder, path), join(folder, dirname(path), to));
}

/** Changes each mention of one text to another, in the database and the text files under `folder`. */
function replaceIn(folder, from, to) {
  const path = join(folder, "state/attractor.db");
  const database = new Libsql(path);
  for (const [table, column] of Object.entries(COLUMNS)) {
    database.prepare(`UPDATE ${table} SET ${column} = replace(${column}, ?, ?)`).run(from, to);
  }
  database.exec("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)");
  database.close();

  for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true })) {
    const file = join(entry.parentPath, entry.name);
    if (!entry.isFile() || file.startsWith(path)) continue;
    const bytes = readFileSync(file);
    if (bytes.includes(from) && !bytes.includes(0)) writeFileSync(file, bytes.toString().replaceAll(from, to));
  }
}

// A home names its workspaces by absolute path. A stored one has a made-up root, which each copy replaces with its own.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Libsql from "libsql";

export const STORED_ROOT = "/stored-release";

const COLUMNS = { journals: "summary", records: "data", inbox: "data", memories: "project" };

/** Changes each mention of one root to another, in the database and the text files under `folder`. */
export function relocate(folder, from, to) {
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

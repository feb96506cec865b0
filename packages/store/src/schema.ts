import { setTimeout as sleep } from "node:timers/promises";
import type { Database } from "./database.js";
import { isBusy, StoreError } from "./store-error.js";

/** Entry N takes a database from format N to N + 1. A released entry never changes. */
const MIGRATIONS = [
  `CREATE TABLE journals (
     key        INTEGER PRIMARY KEY AUTOINCREMENT,
     id         TEXT NOT NULL UNIQUE,
     kind       TEXT NOT NULL,
     parent_id  TEXT,
     created_at INTEGER NOT NULL,
     summary    TEXT
   );
   CREATE INDEX journals_by_parent ON journals (parent_id, kind, key);
   CREATE TABLE records (
     journal INTEGER NOT NULL,
     seq     INTEGER NOT NULL,
     at      INTEGER NOT NULL,
     version INTEGER NOT NULL,
     data    TEXT NOT NULL,
     PRIMARY KEY (journal, seq)
   );
   CREATE TABLE inbox (
     id         INTEGER PRIMARY KEY AUTOINCREMENT,
     journal_id TEXT NOT NULL,
     data       TEXT NOT NULL
   );
   CREATE INDEX inbox_by_journal ON inbox (journal_id, id);
   CREATE TABLE memories (
     id         INTEGER PRIMARY KEY AUTOINCREMENT,
     project    TEXT NOT NULL,
     kind       TEXT NOT NULL,
     text       TEXT NOT NULL,
     verified   INTEGER NOT NULL,
     run_id     TEXT NOT NULL,
     node       TEXT NOT NULL,
     created_at INTEGER NOT NULL
   );
   CREATE INDEX memories_by_project ON memories (project, id);
   CREATE VIRTUAL TABLE memory_index USING fts5 (terms, tokenize = 'porter ascii');`,
];

/** The version of the database's layout that this release writes. */
const FORMAT_VERSION = MIGRATIONS.length;

const WAL_TRIES = 200;
const WAL_RETRY_MS = 25;

/** Brings a database to the current format. One from a newer version is refused before anything is written. */
export async function migrate(database: Database): Promise<void> {
  if (storedVersion(database) === FORMAT_VERSION) return;
  await enableWal(database);
  database.commit(true, () => {
    // Read again under the write lock: another process may have migrated meanwhile.
    for (const migration of MIGRATIONS.slice(storedVersion(database))) database.exec(migration);
    database.exec(`PRAGMA user_version = ${FORMAT_VERSION}`);
  });
}

function storedVersion(database: Database): number {
  const version = database.all<{ user_version: number }>("PRAGMA user_version")[0]?.user_version ?? 0;
  if (version <= FORMAT_VERSION) return version;
  throw new StoreError(
    "newer_format",
    `${database.path} was written by a newer Attractor (format ${version}; this one reads up to ${FORMAT_VERSION}). ` +
      "It was left as it is. Upgrade Attractor to open it.",
  );
}

/** Changing the journal mode ignores the busy timeout, so processes that start together must take turns. */
async function enableWal(database: Database): Promise<void> {
  for (let tries = 1; ; tries++) {
    try {
      return database.exec("PRAGMA journal_mode = WAL");
    } catch (error) {
      if (!isBusy(error) || tries === WAL_TRIES) throw error;
      await sleep(WAL_RETRY_MS);
    }
  }
}

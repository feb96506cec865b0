import { closeSync, existsSync, openSync } from "node:fs";
import type Libsql from "libsql";
import { explain, StoreError } from "./store-error.js";

export type Driver = typeof Libsql;
type Parameter = string | number | null;

const EMPTY_THE_LOG = "PRAGMA wal_checkpoint(TRUNCATE)";

/** One SQLite connection, with cached statements and explained errors. */
export class Database {
  readonly path: string;
  readonly #connection: Libsql.Database;
  readonly #statements = new Map<string, Libsql.Statement>();
  #synced: boolean | undefined;
  #hasErased = false;

  constructor(driver: Driver, path: string, busyTimeoutMs: number) {
    this.path = path;
    this.#connection = this.#explained(() => {
      // SQLite would create the file readable by all. Closing any descriptor drops this process's locks on a file,
      // so one that exists must never be opened here.
      if (!existsSync(path)) closeSync(openSync(path, "a", 0o600));
      return new driver(path);
    });
    this.exec(`PRAGMA busy_timeout = ${busyTimeoutMs}`);
  }

  exec(sql: string): void {
    this.#explained(() => this.#connection.exec(sql));
  }

  /** Returns the id of the row that was inserted last. */
  run(sql: string, ...parameters: Parameter[]): number {
    return Number(this.#explained(() => this.#prepare(sql).run(parameters)).lastInsertRowid);
  }

  /** `Row` describes the selected columns. It is not checked. */
  all<Row>(sql: string, ...parameters: Parameter[]): Row[] {
    return this.#explained(() => this.#prepare(sql).all(parameters) as Row[]);
  }

  /** Runs `write` as one commit. With `sync`, returns only when the disk has it. */
  commit<T>(sync: boolean, write: () => T): T {
    if (sync !== this.#synced) {
      this.exec(`PRAGMA synchronous = ${sync ? "FULL" : "NORMAL"}`);
      this.#synced = sync;
    }
    this.exec("BEGIN IMMEDIATE");
    try {
      const result = write();
      this.exec("COMMIT");
      return result;
    } finally {
      this.#rollBack();
    }
  }

  /** Commits a deletion, and leaves what it deleted neither in the file's free space nor in the write-ahead log. */
  erase(remove: () => void): void {
    this.commit(true, remove);
    this.#hasErased = true;
    this.#tidy(EMPTY_THE_LOG);
  }

  close(): void {
    if (!this.#connection.open) return;
    // A live prepared statement keeps the connection open, and with it any lock.
    this.#rollBack();
    // A row that was once moved between pages can leave a copy behind. Only a rewrite of the whole file removes those,
    // so it is done once for all deletions. Tables that have an index keep their rowids through it.
    if (this.#hasErased) this.#tidy(`VACUUM; ${EMPTY_THE_LOG}`);
    this.#statements.clear();
    this.#connection.close();
  }

  /** People delete to make room, so the deletion stands if the disk is too full for this, or another process too busy. */
  #tidy(sql: string): void {
    try {
      this.exec(sql);
    } catch (error) {
      if (!(error instanceof StoreError && error.code === "unwritable")) throw error;
    }
  }

  #rollBack(): void {
    if (this.#connection.inTransaction) this.exec("ROLLBACK");
  }

  #prepare(sql: string): Libsql.Statement {
    const statement = this.#statements.get(sql) ?? this.#connection.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  #explained<T>(action: () => T): T {
    try {
      return action();
    } catch (error) {
      throw explain(error, this.path);
    }
  }
}

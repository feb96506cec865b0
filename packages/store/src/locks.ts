import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Database, type Driver } from "./database.js";
import { isBusy } from "./store-error.js";

/** Ownership of a journal. It ends with `release()`, or with the process. */
export interface Claim {
  release(): void;
}

/** Long enough to outlast another process's `isHeld`, which takes a shared lock for an instant. */
const ACQUIRE_TIMEOUT_MS = 250;

/**
 * Named locks that the kernel frees when their holder dies: each is an exclusive transaction on an empty database.
 * The holder must never open a lock's file by other means, as closing that descriptor would drop the lock.
 */
export class Locks {
  readonly #driver: Driver;
  readonly #folder: string;
  /** Also keeps the connections from being collected, which would free their locks. */
  readonly #held = new Set<Database>();

  constructor(driver: Driver, folder: string) {
    this.#driver = driver;
    this.#folder = folder;
  }

  acquire(name: string): Claim | undefined {
    const lock = this.#open(name, ACQUIRE_TIMEOUT_MS, "PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE");
    if (!lock) return undefined;
    this.#held.add(lock);
    return {
      release: () => {
        this.#held.delete(lock);
        lock.close();
      },
    };
  }

  isHeld(name: string): boolean {
    if (!existsSync(this.#path(name))) return false;
    const probe = this.#open(name, 0, "PRAGMA schema_version");
    probe?.close();
    return probe === undefined;
  }

  remove(name: string): void {
    rmSync(this.#path(name), { force: true });
  }

  releaseAll(): void {
    for (const lock of this.#held) lock.close();
    this.#held.clear();
  }

  #open(name: string, timeoutMs: number, lockingSql: string): Database | undefined {
    const database = new Database(this.#driver, this.#path(name), timeoutMs);
    try {
      database.exec(lockingSql);
      return database;
    } catch (error) {
      database.close();
      if (isBusy(error)) return undefined;
      throw error;
    }
  }

  #path(name: string): string {
    return join(this.#folder, encodeURIComponent(name));
  }
}

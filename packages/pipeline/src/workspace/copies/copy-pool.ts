import { availableParallelism } from "node:os";
import { basename, join } from "node:path";
import { BranchFolder } from "./branch-folder.js";
import type { CopyOptions } from "./copy.js";
import { namesIn } from "./entries.js";
import { Removal } from "./removal.js";
import { ReusableCopy } from "./reusable-copy.js";

/** A folder for a copy, and the branch that had it last, unless that has given it up. */
export interface Slot {
  readonly name: string;
  holder: string | undefined;
  /** It is lacking if another process made it, or if making it ready was cut short. */
  copy?: ReusableCopy;
}

/** The holder of a slot that is being removed. */
const LEAVING = "";
/** How long a run waits for a copy to be removed, before it goes on beside that. */
const REMOVAL_WAIT_MS = 1000;
const MAX_MADE_AT_ONCE = 4;

/** The copies of a run's branches. There are only as many as are in use at once. */
export class CopyPool {
  readonly #folder: string;
  readonly #hasEnded: (holder: string) => boolean;
  readonly #locks = new Map<string, ReadWriteLock>();
  /** Making a copy keeps a core busy. They take turns in these, so that the first branches need not wait for all. */
  readonly #lanes = Array.from(
    { length: Math.min(availableParallelism(), MAX_MADE_AT_ONCE) },
    () => new ReadWriteLock(),
  );
  readonly #removals = new Set<Promise<unknown>>();
  /** Those that it stopped waiting for. They still take up the disk, so no copy is made until they have ended. */
  readonly #slowRemovals = new Set<Removal>();
  #knownSlots: Set<Slot> | undefined;

  constructor(folder: string, hasEnded: (holder: string) => boolean) {
    this.#folder = folder;
    this.#hasEnded = hasEnded;
  }

  heldBy(holder: string): Slot | undefined {
    return [...this.#slots].find((slot) => slot.holder === holder);
  }

  /** Gives a branch a slot, if possible one with a copy of `from`, and names the branch that has yet to leave it. */
  take(holder: string, from: string): { slot: Slot; leaver?: string } {
    const slots = [...this.#slots];
    const free = slots.filter((slot) => slot.holder !== LEAVING && (!slot.holder || this.#hasEnded(slot.holder)));
    let slot = free.find(({ copy }) => copy?.from === from) ?? free[0];
    for (let number = 1; !slot; number++)
      if (!slots.some(({ name }) => name === `copy-${number}`)) slot = { name: `copy-${number}`, holder: undefined };
    const leaver = slot.holder;
    slot.holder = holder;
    this.#slots.add(slot);
    return { slot, leaver };
  }

  /**
   * Makes a slot's copy as `original` is now, once it is `free`. If the old one could be used, `changed` has the paths
   * that may differ from when it was last ready.
   */
  async fill(
    old: ReusableCopy | undefined,
    free: Promise<void>,
    original: string,
    options: CopyOptions & { readonly signal: AbortSignal },
  ): Promise<{ copy: ReusableCopy; changed?: string[] }> {
    const { from, signal } = options;
    const lock = this.#lockOf(original);
    const changed = old?.from === from ? await lock.read(() => old.refresh(free, signal)) : undefined;
    if (old && changed) return { copy: old, changed };
    await free;
    // A new copy takes too long for landings to wait. It catches up with them afterwards.
    const { copy, writes } = await this.#nextLane().write(async () => {
      for (const removal of this.#slowRemovals) {
        if (removal.isRunning) await removal.wait(signal);
        signal.throwIfAborted();
        this.#slowRemovals.delete(removal);
      }
      signal.throwIfAborted();
      return { writes: await lock.read(async () => lock.writes), copy: await ReusableCopy.make(options) };
    });
    if (lock.writes === writes) return { copy };
    return lock.read(async () => ({
      copy: (await copy.refresh(free, signal)) ? copy : await ReusableCopy.make(options),
    }));
  }

  /** Writes in a workspace so that no copy of it has half of the change. */
  write<T>(original: string, work: () => Promise<T>): Promise<T> {
    return this.#lockOf(original).write(work);
  }

  /** No branch takes the slot from now on. It goes once it is `free`. */
  async remove(slot: Slot, free?: Promise<void>): Promise<void> {
    slot.holder = LEAVING;
    await free;
    const removal = Removal.of(join(this.#folder, slot.name));
    await removal?.wait(AbortSignal.timeout(REMOVAL_WAIT_MS));
    if (removal?.isRunning) this.#slowRemovals.add(removal);
    this.#slots.delete(slot);
  }

  /** Gives up a branch's slot. If it is not wanted any more, it goes while the other branches work. */
  vacate(holder: string, isWanted: boolean): void {
    const slot = this.heldBy(holder);
    if (!slot) return;
    slot.holder = undefined;
    // What this fails to remove, `removeUnused` tries again and reports.
    if (!isWanted) this.#removals.add(this.remove(slot).catch(() => this.#slots.delete(slot)));
  }

  /** Removes the copies that no branch holds, also those that an earlier process left. */
  async removeUnused(): Promise<void> {
    for (const removal of this.#removals) await removal.then(() => this.#removals.delete(removal));
    const known = new Set(Array.from(this.#slots, ({ name }) => name));
    for (const { isRunning, path } of this.#slowRemovals) if (isRunning) known.add(basename(path));
    for (const name of namesIn(this.#folder))
      if (/^copy-\d+/.test(name) && !known.has(name)) this.#slots.add({ name, holder: undefined });
    await Promise.all([...this.#slots].filter(({ holder }) => holder === undefined).map((slot) => this.remove(slot)));
  }

  get #slots(): Set<Slot> {
    this.#knownSlots ??= new Set(
      namesIn(this.#folder).flatMap((holder) => {
        const folder = new BranchFolder(join(this.#folder, holder));
        const name = folder.holdsCopy ? folder.read("copy") : undefined;
        return name === undefined ? [] : [{ name, holder }];
      }),
    );
    return this.#knownSlots;
  }

  #nextLane(): ReadWriteLock {
    const lane = this.#lanes.shift() ?? new ReadWriteLock();
    this.#lanes.push(lane);
    return lane;
  }

  #lockOf(original: string): ReadWriteLock {
    const lock = this.#locks.get(original) ?? new ReadWriteLock();
    this.#locks.set(original, lock);
    return lock;
  }
}

/** Any number may read at once, and one may write while none does. They are served in the order that they come. */
class ReadWriteLock {
  /** How many writes have begun. */
  writes = 0;
  #lastWrite: Promise<unknown> = Promise.resolve();
  #all: Promise<unknown> = Promise.resolve();

  read<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#lastWrite.then(work);
    this.#all = Promise.allSettled([this.#all, result]).then(() => undefined);
    return result;
  }

  write<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#all.then(() => {
      this.writes++;
      return work();
    });
    this.#lastWrite = Promise.allSettled([result]);
    this.#all = this.#lastWrite;
    return result;
  }
}

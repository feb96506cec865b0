import { lstatSync, unlinkSync } from "node:fs";
import { cp, mkdir, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { Interval, RestoreResult, Snapshots } from "@attractor/agent";
import { isInside } from "@attractor/agent/internal";
import type { PastInterval } from "../record/intervals.js";
import { listPaths } from "../record/list-paths.js";
import type { ProtectLists } from "./protect-entries.js";
import type { Edit, Findings, Inspection } from "./protect-findings.js";
import { stampOf } from "./stat-at.js";
import type { Workspace } from "./workspace.js";

/** How many of the attempt's intervals have been dealt with. */
const CLEARED = "protect.cleared";
const VIOLATIONS = "protect.violations";
/** Those of the violations that were new files, that could not be put back, and that no call made. */
const DELETED = "protect.deleted";
const UNRESTORED = "protect.unrestored";
const IN_BACKGROUND = "protect.in_background";
const ADDED_TESTS = "protect.added_tests";
/** Putting back `.gitignore` may bring more to light, and a process may go on writing. */
const MAX_PASSES = 4;

/** Who has written since the files were last looked at: the stage itself, or the command that checks its work. */
type Writer = "stage" | "check";

/** An attempt's intervals, which are all that a guard looks at. */
export interface GuardedChanges {
  /** Up to this moment, oldest first. */
  soFar(): Promise<readonly PastInterval[]>;
  record<T>(call: () => Promise<T>): Promise<T>;
  /** For putting back what no call changed. Neither that change nor this one is the stage's. */
  recordAsBackground(call: () => Promise<void>): Promise<void>;
}

export interface GuardOptions {
  readonly workspace: Workspace;
  readonly changes: GuardedChanges;
  readonly lists: ProtectLists;
  /** A person may have saved a file while a call ran, so what is replaced is kept in this folder. */
  readonly setAside: string;
  /** Where the guard keeps what must outlive a restart, and whom it tells. */
  readonly stage: {
    note(key: string, value: unknown): void;
    recall<T>(key: string): T | undefined;
    warn(message: string): void;
  };
  /** What is guarded against is a goal gate's command. */
  readonly isGate: boolean;
  /** The snapshots hold no ignored file, as a worker's do not. */
  readonly seesOnlySource: boolean;
  /** The tests that the run's earlier stages have added. */
  addedEarlier(): string[];
  /** What those and the folder's earlier runs changed and could not be put back, each with its stamp then. */
  readonly unrestoredEarlier: readonly (readonly [path: string, stamp: string])[];
  /** Is told of the files that could not be put back, as soon as that is known. */
  onUnrestored(paths: readonly string[]): Promise<void>;
  /** Whether any model has worked in the run yet. */
  modelHasWorked(): boolean;
}

/** Holds one attempt at a stage to its `protect`. */
export class Guard {
  readonly #options: GuardOptions;
  readonly #snapshots: Snapshots;
  /** With `seesOnlySource`, how the attempt found the workspace. */
  readonly #found: { readonly snapshot: string; readonly ignored: ReadonlySet<string> } | undefined;

  private constructor(options: GuardOptions, snapshots: Snapshots, found?: { snapshot: string; ignored: Set<string> }) {
    this.#options = options;
    this.#snapshots = snapshots;
    this.#found = found;
  }

  static async open(options: GuardOptions): Promise<Guard> {
    const { workspace, seesOnlySource } = options;
    const snapshots = await workspace.snapshots();
    if (!seesOnlySource) return new Guard(options, snapshots);
    const ignored = new Set(await snapshots.ignoredPaths());
    return new Guard(options, snapshots, { snapshot: await workspace.snapshot(), ignored });
  }

  /** The tests that the attempt has added, which later stages may still change. */
  get addedTests(): readonly string[] {
    return this.#list(ADDED_TESTS);
  }

  /** What it changed and could not be put back, each with its stamp. No later stage passes while that is the same. */
  get unrestored(): Record<string, string> | undefined {
    const stamps = this.#list(UNRESTORED).map((path) => [path, this.#stampOf(path)]);
    return stamps.length > 0 ? Object.fromEntries(stamps) : undefined;
  }

  /** Puts back what may not be changed. It resolves to the reason for which the stage fails, if it does. */
  async enforce(writer: Writer = "stage"): Promise<string | undefined> {
    const { stage, changes } = this.#options;
    const cleared = stage.recall<number>(CLEARED) ?? 0;
    const hidesFrozen = await this.#removeUnseen();
    const handled = new Set<string>();
    let intervals = await changes.soFar();
    for (let pass = 0; pass < MAX_PASSES && intervals.length > cleared; pass++) {
      const edits = await this.#putBackNext(intervals.slice(cleared), writer, handled, hidesFrozen);
      if (edits.length === 0) break;
      for (const { path } of edits) handled.add(path);
      intervals = await changes.soFar();
    }
    if (intervals.length > cleared) stage.note(CLEARED, intervals.length);
    return this.#reason()?.toWellFormed();
  }

  /** Resolves to the edits that it has dealt with. */
  async #putBackNext(
    intervals: readonly PastInterval[],
    writer: Writer,
    handled: ReadonlySet<string>,
    hidesFrozen: boolean,
  ): Promise<Edit[]> {
    const { isGate, stage, setAside } = this.#options;
    const author = writer === "stage" && isGate ? "gate" : writer;
    const { findingsIn } = await import("./protect-findings.js");
    const found = await findingsIn(this.#inspection(), intervals, author);
    const pending = (edits: readonly Edit[]): Edit[] => edits.filter(({ path }) => !handled.has(path));

    const ignoreFiles = pending([...found.allowed, ...found.violations]).filter(isIgnoreFile);
    const hides = ignoreFiles.length > 0 && (hidesFrozen || (await this.#isAnyNewlyIgnored(found)));
    const [violations, litter] = hides ? [ignoreFiles, []] : [pending(found.violations), pending(found.litter)];
    // What the tests write before any model has worked, they will also write when a model runs them.
    const outputs = author === "gate" && !this.#options.modelHasWorked() ? pathsOf(litter) : [];
    if (!hides) this.#extend(ADDED_TESTS, [...found.addedTests, ...outputs]);
    this.#extend(VIOLATIONS, pathsOf(violations));
    this.#extend(DELETED, pathsOf(violations.filter(({ kind }) => kind === "added")));
    this.#extend(IN_BACKGROUND, pathsOf(violations.filter(({ isBackground }) => isBackground)));

    const edits = [...violations, ...litter];
    const skipped = edits.length > 0 ? await this.#putBack(edits) : [];
    const isSkipped = (path: string): boolean => skipped.some((top) => isInside(path, top));
    const unrestored = pathsOf(violations).filter(isSkipped);
    if (unrestored.length > 0) await this.#options.onUnrestored(unrestored);
    this.#extend(UNRESTORED, unrestored);
    const removed = pathsOf(litter).filter((path) => !isSkipped(path));
    if (removed.length > 0)
      stage.warn(
        `What was left among protected files has been moved to ${setAside}: ${listPaths(removed)}`.toWellFormed(),
      );
    return edits;
  }

  /** Saves what stands there first. It resolves to what no snapshot could bring back. */
  async #putBack(edits: readonly Edit[]): Promise<string[]> {
    const { workspace, setAside, changes } = this.#options;
    removeLinksOnWay(setAside, ".");
    await this.#snapshots.at(setAside).restore(await workspace.snapshot(), { paths: pathsOf(edits) });
    const skipped: string[] = [];
    const revertAll = async (chosen: readonly Edit[]): Promise<void> => {
      const groups = new Map<string, Interval & { paths: string[] }>();
      for (const { before, after, path } of chosen) {
        const group = groups.get(`${before} ${after}`) ?? { before, after, paths: [] };
        group.paths.push(path);
        groups.set(`${before} ${after}`, group);
      }
      for (const group of [...groups.values()].reverse())
        for (const result of await this.#revert(group, group.paths)) skipped.push(...result.skipped);
    };
    const byCalls = edits.filter(({ isBackground }) => !isBackground);
    const byOthers = edits.filter(({ isBackground }) => isBackground);
    if (byOthers.length > 0) await changes.recordAsBackground(() => revertAll(byOthers));
    if (byCalls.length > 0) await changes.record(() => revertAll(byCalls));
    return skipped;
  }

  /** Where a person has edited a file since, their lines stay if they can be told from the stage's. */
  async #revert({ before, after }: Interval, paths: readonly string[]): Promise<RestoreResult[]> {
    const now = await this.#options.workspace.snapshot();
    const since = await this.#snapshots.netChanges([{ before: after, after: now }]);
    const editedSince = new Set(since.flatMap(({ path, category }) => (category === "source" ? path : [])));
    const contested = paths.filter((path) => editedSince.has(path));
    const merged = contested.length > 0 ? await this.#snapshots.merge(after, now, before) : undefined;
    if (!merged || "conflicts" in merged) return [await this.#restore(before, paths)];
    const others = paths.filter((path) => !editedSince.has(path));
    return [await this.#restore(merged.id, contested), await this.#restore(before, others)];
  }

  /** A file that is written again during the restore stops it. Then none has been put back. */
  async #restore(snapshot: string, paths: readonly string[]): Promise<RestoreResult> {
    const result = await this.#snapshots.restore(snapshot, { paths });
    return result.conflicts.length > 0 ? { ...result, skipped: [...paths] } : result;
  }

  async #isAnyNewlyIgnored({ violations, litter }: Findings): Promise<boolean> {
    for (const { before, after, path } of [...violations, ...litter]) {
      if ((await this.#snapshots.ignores(after, path)) && !(await this.#snapshots.ignores(before, path))) return true;
    }
    return false;
  }

  /** Moves aside the new ignored files that no snapshot shows and that may not stay. It says whether a glob holds one. */
  async #removeUnseen(): Promise<boolean> {
    const found = this.#found;
    const unseen = found ? (await this.#snapshots.ignoredPaths()).filter((path) => !found.ignored.has(path)) : [];
    if (!found || unseen.length === 0) return false;
    const { policyAt } = await import("./protect-findings.js");
    const policy = await policyAt(this.#inspection(), found.snapshot);
    for (const path of unseen) {
      if (!(await policy.forbidsUnseen(path))) continue;
      const [from, to] = [join(this.#options.workspace.path, path), join(this.#options.setAside, path)];
      this.#extend(VIOLATIONS, [path]);
      this.#extend(DELETED, [path]);
      removeLinksOnWay(this.#options.setAside, path);
      await mkdir(dirname(to), { recursive: true });
      await cp(from, to, { recursive: true, verbatimSymlinks: true });
      await rm(from, { recursive: true, force: true });
    }
    return unseen.some(policy.isFrozen);
  }

  #reason(): string | undefined {
    const { setAside, unrestoredEarlier } = this.#options;
    const remedy = "Put them back, as by installing them again";
    const [violations, unrestored] = [this.#list(VIOLATIONS), new Set(this.#list(UNRESTORED))];
    if (violations.length === 0) {
      const left = new Set(unrestoredEarlier.flatMap(([path, stamp]) => (this.#stampOf(path) === stamp ? path : [])));
      if (left.size === 0) return undefined;
      return `these protected files are still as an earlier stage changed them: ${listPaths([...left])}. ${remedy}`;
    }
    const added = new Set(this.#list(DELETED));
    const putBack = violations.filter((path) => !unrestored.has(path));
    const sentence = (lead: string, paths: readonly string[]): string[] =>
      paths.length > 0 ? [`${lead}: ${listPaths(paths.toSorted())}`] : [];
    return [
      "it changed protected files",
      ...sentence(
        "These have been restored",
        putBack.filter((path) => !added.has(path)),
      ),
      ...sentence(
        "These have been deleted",
        putBack.filter((path) => added.has(path)),
      ),
      ...sentence(
        "These changed between its calls, while a process that a model left was running",
        this.#list(IN_BACKGROUND),
      ),
      ...(putBack.length > 0 ? [`What stood in their place is in ${setAside}`] : []),
      ...sentence("These could not be restored", [...unrestored]),
      ...(unrestored.size > 0 ? [remedy] : []),
    ].join(". ");
  }

  #inspection(): Inspection {
    const { workspace, lists } = this.#options;
    const added = { addedEarlier: this.#options.addedEarlier(), addedByStage: this.addedTests };
    return { snapshots: this.#snapshots, workspace: workspace.path, lists, ...added };
  }

  #stampOf(path: string): string {
    return stampOf(join(this.#options.workspace.path, path));
  }

  #list(key: string): string[] {
    return this.#options.stage.recall<string[]>(key) ?? [];
  }

  #extend(key: string, items: readonly string[]): void {
    const known = this.#list(key);
    const all = [...new Set([...known, ...items])];
    if (all.length > known.length) this.#options.stage.note(key, all);
  }
}

/** A stage can write in the folder for what is set aside, and a link that it left there would lead the files anywhere. */
function removeLinksOnWay(folder: string, path: string): void {
  const names = path.split("/");
  for (let depth = 0; depth <= names.length; depth++) {
    const place = join(folder, ...names.slice(0, depth));
    if (lstatSync(place, { throwIfNoEntry: false })?.isDirectory() === false) unlinkSync(place);
  }
}

function pathsOf(edits: readonly Edit[]): string[] {
  return [...new Set(edits.map(({ path }) => path))];
}

function isIgnoreFile({ path }: Edit): boolean {
  return basename(path) === ".gitignore";
}

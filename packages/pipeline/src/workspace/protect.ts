import { mkdir, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { Snapshots } from "@attractor/agent";
import { listPaths } from "../record/list-paths.js";
import { copyTree } from "./copy-tree.js";
import type { ProtectLists } from "./protect-entries.js";
import type { Policy } from "./protect-policy.js";
import type { Workspace } from "./workspace.js";

const BASELINE = "protect.baseline";
const VIOLATIONS = "protect.violations";
const ADDED_TESTS = "protect.added_tests";

/** Who has written since the files were last looked at: the stage itself, or the command that checks its work. */
type Writer = "stage" | "check";

/** The files to put back. */
type Findings = Record<"litter" | "violation", string[]>;

export interface GuardOptions {
  readonly workspace: Workspace;
  readonly lists: ProtectLists;
  /** A change may be a person's, made while the stage ran, so it is kept in this folder and never just destroyed. */
  readonly setAside: string;
  /** Where the guard keeps what must outlive a restart. */
  readonly memos: { note(key: string, value: unknown): void; recall<T>(key: string): T | undefined };
  /** What is guarded against is a goal gate's command. */
  readonly isGate: boolean;
  /** The tests that the run's earlier stages have added. */
  addedEarlier(): string[];
  /** Whether any model has worked in the run yet. */
  modelHasWorked(): boolean;
}

/** Holds one attempt at a stage to its `protect`. */
export class Guard {
  readonly #options: GuardOptions;
  readonly #snapshots: Snapshots;
  readonly #baseline: string;
  readonly #ignoredBefore: ReadonlySet<string>;
  /** The last snapshot in which nothing had to be put back. */
  #cleared: string;

  private constructor(options: GuardOptions, snapshots: Snapshots, baseline: string, ignored: readonly string[]) {
    this.#options = options;
    this.#snapshots = snapshots;
    this.#baseline = baseline;
    this.#cleared = baseline;
    this.#ignoredBefore = new Set(ignored);
  }

  /** Notes the files as they are before a stage. */
  static async open(options: GuardOptions): Promise<Guard> {
    const { workspace, memos } = options;
    const snapshots = await workspace.snapshots();
    const ignored = await snapshots.ignoredPaths();
    const baseline = memos.recall<string>(BASELINE) ?? (await workspace.snapshot());
    memos.note(BASELINE, baseline);
    return new Guard(options, snapshots, baseline, ignored);
  }

  /** The tests that the attempt has added, which later stages may still change. */
  get addedTests(): readonly string[] {
    return this.#options.memos.recall<string[]>(ADDED_TESTS) ?? [];
  }

  /** Puts back what may not be changed. It resolves to the reason for which the stage fails, if it does. */
  async enforce(writer: Writer = "stage"): Promise<string | undefined> {
    const hidden = (await this.#snapshots.ignoredPaths()).filter((path) => !this.#ignoredBefore.has(path));
    const now = await this.#take();
    if (now !== this.#cleared || hidden.length > 0) await this.#putBack(now, hidden, writer);
    const violations = this.#options.memos.recall<string[]>(VIOLATIONS);
    if (!violations) return undefined;
    return `it changed protected files, which have been restored: ${listPaths(violations)}. What stood in their place is in ${this.#options.setAside}`;
  }

  /** Enforces it for the last time. If the stage is only pausing, what the user edits meanwhile is not its doing. */
  async close(): Promise<string | undefined> {
    const violation = await this.enforce();
    this.#options.memos.note(BASELINE, undefined);
    return violation;
  }

  /** `hidden` are the paths that git ignores now and did not list before, which no snapshot shows. */
  async #putBack(snapshot: string, hidden: readonly string[], writer: Writer): Promise<void> {
    const policy = await this.#policy();
    for (const path of hidden) if (await policy.forbidsIgnored(path)) await this.#removeIgnored(path);

    let now = snapshot;
    let found = await this.#findings(now, policy, writer);
    const isHidden = (path: string): boolean => hidden.some((top) => path === top || path.startsWith(`${top}/`));
    if (hidden.some(policy.isFrozen) || found.violation.some(isHidden)) {
      const changed = await this.#snapshots.changedPaths(this.#baseline, now);
      const rules = changed.filter((path) => basename(path) === ".gitignore");
      this.#extend(VIOLATIONS, rules);
      now = await this.#revert(now, rules);
      found = await this.#findings(now, policy, writer);
    }
    this.#extend(VIOLATIONS, found.violation);
    this.#cleared = await this.#revert(now, [...found.violation, ...found.litter]);
  }

  async #policy(): Promise<Policy> {
    const { policyOf } = await import("./protect-policy.js");
    return policyOf(this.#options.lists, {
      paths: await this.#snapshots.paths(this.#baseline),
      read: (path) => this.#snapshots.read(this.#baseline, path),
      addedEarlier: this.#options.addedEarlier(),
      addedByStage: this.addedTests,
    });
  }

  async #findings(now: string, policy: Policy, writer: Writer): Promise<Findings> {
    const author = writer === "stage" && this.#options.isGate ? "gate" : writer;
    const found: Findings = { litter: [], violation: [] };
    const added: string[] = [];
    for (const path of await this.#snapshots.changedPaths(this.#baseline, now)) {
      const finding = await policy.inspect(path, (file) => this.#snapshots.read(now, file), author);
      if (finding.type === "allowed") added.push(...finding.added);
      else found[finding.type].push(path);
    }
    // What the tests write before any model has worked, they will also write when a model runs them.
    if (author === "gate" && found.litter.length > 0 && !this.#options.modelHasWorked()) added.push(...found.litter);
    this.#extend(ADDED_TESTS, added);
    return found;
  }

  /** Resolves to the snapshot that results. */
  async #revert(now: string, paths: readonly string[]): Promise<string> {
    if (paths.length === 0) return now;
    await this.#snapshots.at(this.#options.setAside).restore(now, { paths });
    await this.#snapshots.restore(this.#baseline, { paths });
    return this.#take();
  }

  async #removeIgnored(path: string): Promise<void> {
    const workspace = this.#options.workspace.path;
    this.#extend(VIOLATIONS, [path]);
    await mkdir(dirname(join(this.#options.setAside, path)), { recursive: true });
    await copyTree(path, { from: workspace, to: this.#options.setAside, skip: new Set() });
    await rm(join(workspace, path), { recursive: true, force: true });
  }

  #take(): Promise<string> {
    return this.#options.workspace.snapshot();
  }

  #extend(key: string, items: readonly string[]): void {
    const known = this.#options.memos.recall<string[]>(key) ?? [];
    const all = [...new Set([...known, ...items])];
    if (all.length > known.length) this.#options.memos.note(key, all);
  }
}

import { mkdir, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { Snapshots } from "@attractor/agent";
import type { ActiveStage } from "../stages/active-stage.js";
import { listPaths } from "../stages/text/list-paths.js";
import { copyTree } from "./copy-tree.js";
import { namesTests, patternsOf } from "./protect-entries.js";
import type { Policy } from "./protect-policy.js";

const BASELINE = "protect.baseline";
const VIOLATIONS = "protect.violations";
const ADDED_TESTS = "protect.added_tests";

/** Who has written since the files were last looked at: the stage itself, or the command that checks its work. */
type Writer = "stage" | "check";

/** The files to put back. */
type Findings = Record<"litter" | "violation", string[]>;

/** Holds one attempt at a stage to its `protect`. */
export class Guard {
  readonly #stage: ActiveStage;
  readonly #snapshots: Snapshots;
  readonly #baseline: string;
  readonly #ignoredBefore: ReadonlySet<string>;
  /** A change may be a person's, made while the stage ran, so it is kept here and never just destroyed. */
  readonly #setAside: string;
  /** The last snapshot in which nothing had to be put back. */
  #cleared: string;

  private constructor(stage: ActiveStage, snapshots: Snapshots, baseline: string, ignored: readonly string[]) {
    this.#stage = stage;
    this.#snapshots = snapshots;
    this.#baseline = baseline;
    this.#cleared = baseline;
    this.#ignoredBefore = new Set(ignored);
    this.#setAside = join(stage.folder, "reverted");
  }

  /** Notes the files as they are before a stage. */
  static async open(stage: ActiveStage): Promise<Guard> {
    const { run, workspace } = stage;
    const snapshots = await run.workspaceHistory.at(workspace);
    await warnOfIdleGlobs(stage);
    const ignored = await snapshots.ignoredPaths();
    const baseline = stage.recall<string>(BASELINE) ?? (await run.workspaceHistory.take(workspace));
    stage.note(BASELINE, baseline);
    return new Guard(stage, snapshots, baseline, ignored);
  }

  /** The tests that the attempt has added, which later stages may still change. */
  get addedTests(): readonly string[] {
    return this.#stage.recall<string[]>(ADDED_TESTS) ?? [];
  }

  /** Puts back what may not be changed. It resolves to the reason for which the stage fails, if it does. */
  async enforce(writer: Writer = "stage"): Promise<string | undefined> {
    const hidden = (await this.#snapshots.ignoredPaths()).filter((path) => !this.#ignoredBefore.has(path));
    const now = await this.#take();
    if (now !== this.#cleared || hidden.length > 0) await this.#putBack(now, hidden, writer);
    const violations = this.#stage.recall<string[]>(VIOLATIONS);
    if (!violations) return undefined;
    return `it changed protected files, which have been restored: ${listPaths(violations)}. What stood in their place is in ${this.#setAside}`;
  }

  /** Enforces it for the last time. If the stage is only pausing, what the user edits meanwhile is not its doing. */
  async close(): Promise<string | undefined> {
    const violation = await this.enforce();
    this.#stage.note(BASELINE, undefined);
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
    const { run, protect } = this.#stage;
    // A child that works in the same folder as the outermost run is part of it.
    const runs = run.root.settings.cwd === run.settings.cwd ? [run.root, run] : [run];
    return policyOf(protect, {
      paths: await this.#snapshots.paths(this.#baseline),
      read: (path) => this.#snapshots.read(this.#baseline, path),
      addedEarlier: runs.flatMap(({ ledger }) => [...ledger.history.addedTests]),
      addedByStage: this.addedTests,
    });
  }

  async #findings(now: string, policy: Policy, writer: Writer): Promise<Findings> {
    const { node, run } = this.#stage;
    const author = writer === "stage" && node.type === "tool" && node.goalGate ? "gate" : writer;
    const found: Findings = { litter: [], violation: [] };
    const added: string[] = [];
    for (const path of await this.#snapshots.changedPaths(this.#baseline, now)) {
      const finding = await policy.inspect(path, (file) => this.#snapshots.read(now, file), author);
      if (finding.type === "allowed") added.push(...finding.added);
      else found[finding.type].push(path);
    }
    // What the tests write before any model has worked, they will also write when a model runs them.
    const isUntouched = (): boolean => ![...run.root.ledger.history.stages.values()].some(({ journalId }) => journalId);
    if (author === "gate" && found.litter.length > 0 && isUntouched()) added.push(...found.litter);
    this.#extend(ADDED_TESTS, added);
    return found;
  }

  /** Resolves to the snapshot that results. */
  async #revert(now: string, paths: readonly string[]): Promise<string> {
    if (paths.length === 0) return now;
    await this.#snapshots.at(this.#setAside).restore(now, { paths });
    await this.#snapshots.restore(this.#baseline, { paths });
    return this.#take();
  }

  async #removeIgnored(path: string): Promise<void> {
    const { workspace } = this.#stage;
    this.#extend(VIOLATIONS, [path]);
    await mkdir(dirname(join(this.#setAside, path)), { recursive: true });
    await copyTree(path, { from: workspace, to: this.#setAside, skip: new Set() });
    await rm(join(workspace, path), { recursive: true, force: true });
  }

  #take(): Promise<string> {
    return this.#stage.run.workspaceHistory.take(this.#stage.workspace);
  }

  #extend(key: string, items: readonly string[]): void {
    const known = this.#stage.recall<string[]>(key) ?? [];
    const all = [...new Set([...known, ...items])];
    if (all.length > known.length) this.#stage.note(key, all);
  }
}

/** A misspelt glob guards nothing, and nobody would know. */
async function warnOfIdleGlobs(stage: ActiveStage): Promise<void> {
  const { checkedGlobs, environments } = stage.run;
  const globs = new Set(stage.protect.flat().filter((entry) => !entry.startsWith("!") && !namesTests(entry)));
  for (const glob of [...globs].filter((unchecked) => !checkedGlobs.has(unchecked))) {
    checkedGlobs.add(glob);
    const matches = await Promise.all(
      patternsOf(glob).map((pattern) => environments.forAuthor.glob(pattern, stage.workspace)),
    );
    if (matches.flat().length === 0)
      stage.warn(`protect="${glob}" matches no file yet. Files that git ignores cannot be guarded.`);
  }
}

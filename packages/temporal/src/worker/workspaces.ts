import { mkdir } from "node:fs/promises";
import { orNothing } from "@attractor/agent/internal";
import type { ReplicaOptions } from "@attractor/pipeline/internal/driver";
import type { StageOrder } from "@attractor/pipeline/internal/engine";
import type { SavedFiles } from "../git/checkpoint.js";
import { ignoredWork } from "../git/ignored-work.js";
import { branchOf, ignoredRef, workspaceRef } from "../git/refs.js";
import type { Heads, RefUpdate } from "../git/remote.js";
import { EMPTY_TREE, type Repository } from "../git/repository.js";
import type { RunLocation } from "../protocol.js";
import type { IgnoredFiles } from "./ignored-files.js";

/** How a stage's files get into its workspace in the remote, or the files for which they cannot. */
type Delivery =
  { readonly commit: string; readonly updates: readonly RefUpdate[] } | { readonly conflicts: readonly string[] };

/** A stage's workspace in the remote: the run's branch, or that of the isolated branch that it is in. */
export class RemoteWorkspace {
  readonly #repository: Repository;
  readonly #run: RunLocation;
  readonly #order: StageOrder;

  constructor(repository: Repository, run: RunLocation, order: StageOrder) {
    this.#repository = repository;
    this.#run = run;
    this.#order = order;
  }

  /** The name of the branch that the stage finds checked out. */
  get branch(): string {
    return [branchOf(this.#run.id), ...this.#order.isolation.slice(-1)].join("-");
  }

  /** An isolated branch that has delivered nothing yet begins as the workspace around it. */
  start({ commits }: Heads): SavedFiles {
    const { id, remote } = this.#run;
    const chain = [undefined, ...this.#order.isolation];
    const nearest = chain.findLast((isolated) => commits.has(workspaceRef(id, isolated)));
    const base = commits.get(workspaceRef(id, nearest));
    if (!base) throw new Error(`The branch ${branchOf(id)} is gone from ${remote}.`);
    const ignored = chain.map((isolated) => commits.get(ignoredRef(id, isolated))).findLast(Boolean);
    return { base, head: base, work: base, ignoredBase: ignored, ignored };
  }

  /** What each of these isolated branches has changed in `folder`. */
  async branches(
    heads: Heads,
    copies: readonly string[],
    folder: string,
  ): Promise<ReplicaOptions["branches"]["changes"]> {
    if (copies.length === 0) return new Map();
    const { git } = this.#repository;
    const { base: own } = this.start(heads);
    const [ownTree = ""] = await this.#repository.treesOf([own], folder);
    const changes = new Map<string, { base: string; head: string }>();
    for (const cursor of copies) {
      const tip = heads.commits.get(workspaceRef(this.#run.id, cursor));
      const ends = tip ? [await git.text(["merge-base", own, tip]), tip] : [];
      const [base = ownTree, head = ownTree] = await this.#repository.treesOf(ends, folder);
      changes.set(cursor, { base, head });
    }
    return changes;
  }

  /** Writes out what an isolated branch wrote to ignored files in `folder`. */
  async writeIgnored(heads: Heads, cursor: string, folder: string | undefined, to: string): Promise<void> {
    const repository = this.#repository;
    const tip = heads.commits.get(ignoredRef(this.#run.id, cursor));
    const entries = tip ? await ignoredWork(repository, { tip, outer: this.start(heads).ignored }, folder) : [];
    if (entries.length === 0) return;
    await mkdir(to, { recursive: true });
    await repository.writeOut(await repository.withEntries(EMPTY_TREE, entries), to);
  }

  /** Merges a stage's files with what others have delivered since it began. */
  async deliver({ commits }: Heads, files: SavedFiles, ignoredFiles: IgnoredFiles): Promise<Delivery> {
    const isolated = this.#order.isolation.at(-1);
    const updates: RefUpdate[] = [];
    const ref = workspaceRef(this.#run.id, isolated);
    const tip = commits.get(ref);
    let commit = tip ?? files.base;
    if (files.work !== files.base) {
      const merged = await this.#merge(files, commit);
      if ("conflicts" in merged) return merged;
      commit = merged.id;
      if (commit !== tip) updates.push({ ref, from: tip, to: commit });
    }

    if (files.ignored && files.ignored !== files.ignoredBase) {
      const ref = ignoredRef(this.#run.id, isolated);
      const from = commits.get(ref);
      let to = files.ignored;
      if (from && from !== files.ignoredBase) {
        const tree = await ignoredFiles.overlay(files.ignoredBase, files.ignored, from);
        to = await this.#repository.commitTree(tree, [from, files.ignored], "Ignored files");
      }
      updates.push({ ref, from, to });
    }
    return { commit, updates };
  }

  async #merge({ base, work }: SavedFiles, tip: string): Promise<{ id: string } | { conflicts: string[] }> {
    const repository = this.#repository;
    if (tip === base) return { id: work };
    // The stage may have pushed to its branch by itself.
    const common = (await orNothing(repository.git.text(["merge-base", tip, work]))) ?? base;
    if (common === tip) return { id: work };
    const merged = await repository.merge(common, tip, work);
    if ("conflicts" in merged) return merged;
    // Whatever has come between, a branch lands as one commit.
    const [parents, message] = this.#order.landing
      ? [[tip], await repository.git.text(["log", "-1", "--format=%B", work])]
      : [[tip, work], `Merge the work of ${this.#order.node}`];
    return { id: await repository.commitTree(merged.id, parents, message) };
  }
}

import { join } from "node:path";
import { Budget, type Masker } from "@attractor/agent";
import { mapStrings } from "@attractor/agent/internal";
import type { Journal, Store } from "@attractor/store";
import type { Ending, StageOrder } from "../engine/protocol.js";
import { hasBranchesToBegin, isInUse, ownerOf } from "../engine/queue.js";
import { nodeOf } from "../language/graph/edges.js";
import type { Bounds, Pipeline } from "../language/graph/pipeline.js";
import { type EventBody, eventsOf, type RunEvent } from "../record/events.js";
import type { History } from "../record/history.js";
import { Inbox, itemAddress } from "../record/inbox.js";
import { Ledger } from "../record/ledger.js";
import type { Remark, RunRecord } from "../record/records.js";
import { providersThatAnswered, runSpend } from "../record/run-spend.js";
import { boundsOf, type RunSettings } from "../record/settings.js";
import type { BuiltInHandler } from "../stages/context/stage-context.js";
import { BranchCopies, type BranchesElsewhere } from "../workspace/copies/branch-copies.js";
import { LocalWorkspace } from "../workspace/copies/local-workspace.js";
import { relocateVariables } from "../workspace/copies/relocate.js";
import { RunBranch } from "../workspace/copies/run-branch.js";
import { placesOf } from "../workspace/places.js";
import type { Workspace } from "../workspace/workspace.js";
import { WorkspaceHistory } from "../workspace/workspace-history.js";
import type { ChangeTracker } from "./change-tracker.js";
import { Confinement } from "./confinement.js";
import { Environments } from "./environments.js";
import type { Host } from "./host.js";

/** The memo that lists the masks in an attempt's other memos. */
const MASKS = "masks";

/** Why a driver stops: the engine's word, somebody's request, or a fault of our own. */
export type Halt =
  | Ending
  | { readonly status: "cancelled"; readonly reason: string }
  | { readonly status: "suspended" }
  | { readonly status: "broken"; readonly error: unknown };

/** What a run needs of the analyses, which lie above it. */
export interface Analysis {
  /** The handler of every stage of a simulation. */
  simulator(pipeline: Pipeline, history: History): BuiltInHandler;
  /** What `check` has against a pipeline. */
  check(pipeline: Pipeline): Promise<string[]>;
}

/** An item that a stage works on, with the name by which a message is sent to it. */
interface EnclosingItem {
  readonly label: string;
  readonly address: string;
}

export interface RunParts {
  readonly analysis: Analysis;
  readonly host: Host;
  readonly journal: Journal<RunRecord>;
  readonly pipeline: Pipeline;
  readonly settings: RunSettings;
  readonly listener: (event: RunEvent) => void;
  /** The run that supervises this one, whose inbox and snapshots it shares, and whose budget bounds it too. */
  readonly parent?: RunScope;
  /** The items that the parent's stage works on. */
  readonly outerItems?: readonly EnclosingItem[];
  /** That run's stage, which answers for what this one changes. */
  readonly supervisor?: ChangeTracker;
  /** Set where this process runs a single stage of a run that another driver runs. */
  readonly remoteStage?: RemoteStage;
}

/** All that belongs to one run while a process is running it. */
export class RunScope {
  readonly id: string;
  readonly rootId: string;
  /** The outermost run, which may be this one. */
  readonly root: RunScope;
  /** How many runs it is inside. */
  readonly depth: number;
  readonly analysis: Analysis;
  readonly services: Host;
  readonly store: Store;
  readonly pipeline: Pipeline;
  readonly settings: RunSettings;
  readonly bounds: Bounds;
  readonly ledger: Ledger;
  readonly budget: Budget;
  readonly masker: Masker;
  readonly inbox: Inbox;
  readonly answeredProviders: Set<string>;
  /** The `protect` globs that have been looked for in the workspace. */
  readonly checkedGlobs = new Set<string>();
  readonly confinement: Confinement;
  readonly environments: Environments;
  readonly workspaceHistory: WorkspaceHistory;
  readonly workspace: Workspace;
  readonly supervisor: ChangeTracker | undefined;
  readonly remoteStage: RemoteStage | undefined;
  /** Awaited before what must not be repeated unknowingly. Where the journal is the only copy, it has nothing to do. */
  readonly save: RemoteStage["save"];
  /** Resolves with the first reason to stop. */
  readonly halted: Promise<Halt>;
  readonly #branch: RunBranch | undefined;
  readonly #stopping = new AbortController();
  readonly #listener: (event: RunEvent) => void;
  #resolveHalted: (halt: Halt) => void = () => undefined;

  readonly #outerItems: readonly EnclosingItem[];

  constructor(parts: RunParts) {
    const { host, analysis, journal, pipeline, settings, listener, parent, supervisor, remoteStage } = parts;
    this.#outerItems = parts.outerItems ?? [];
    this.id = journal.id;
    this.rootId = parent?.rootId ?? journal.id;
    this.root = parent?.root ?? this;
    this.depth = parent ? parent.depth + 1 : 0;
    this.analysis = analysis;
    this.services = host;
    this.store = host.store;
    this.pipeline = pipeline;
    this.settings = settings;
    this.bounds = boundsOf(pipeline, settings);
    this.supervisor = supervisor;
    this.remoteStage = remoteStage;
    this.save = parent?.save ?? remoteStage?.save ?? (() => Promise.resolve());
    this.#listener = listener;
    this.masker = parent?.settings.cwd === settings.cwd ? parent.masker : host.maskerFor(settings);
    this.masker.addVariables(pipeline.variables);
    this.halted = new Promise((resolve) => {
      this.#resolveHalted = resolve;
    });
    this.ledger = new Ledger(pipeline, journal, (entry) => {
      // The end is announced by whoever started the run, once its claims are released.
      if (entry.record.type === "run_ended") return;
      for (const event of eventsOf(this.id, entry, this.ledger.history)) this.publish(event);
    });
    const spent = runSpend(host.store, this.id);
    // A child has only the bounds that it was given, within its parent's.
    const { maxCostUsd = Infinity, maxTokensTotal = Infinity } = this.bounds;
    this.budget = parent
      ? new Budget({ maxCostUsd, maxTokensTotal }, spent, parent.budget)
      : (remoteStage?.budget ?? new Budget(this.bounds, spent));
    this.inbox = parent?.inbox ?? new Inbox(host.store, this.id);
    this.answeredProviders = parent?.answeredProviders ?? providersThatAnswered(host.store, this.id);
    this.confinement = new Confinement(host, { source: this.ledger.history.started.source, pipeline, settings });
    this.environments = new Environments(host, settings, this.confinement, parent?.environments);

    const places = placesOf(host.store.home, this.rootId);
    const exclude = [host.store.home, settings.runDir];
    // A worker pushes its snapshots, so they must hold no ignored file.
    const location = remoteStage
      ? { folder: remoteStage.snapshotFolder, sourceOnly: true }
      : { home: host.store.home, owner: this.rootId, project: settings.worktree?.repository };
    this.workspaceHistory =
      parent?.workspaceHistory ??
      new WorkspaceHistory({
        location,
        workspace: settings.cwd,
        copies: places.branches,
        exclude,
        masker: this.masker,
        onProgress: (progress) => this.emit({ type: "snapshot_progress", ...progress }),
      });
    const { worktree } = settings;
    // A child is handed the variables of the folder that it works in.
    const env =
      worktree && !parent
        ? relocateVariables(host.env, { from: worktree.repository, to: worktree.directory })
        : host.env;
    const copies = new BranchCopies({
      folder: parent ? join(places.branches, this.id) : places.branches,
      workspace: settings.cwd,
      history: this.workspaceHistory,
      env,
      setupFor: (cursor) => {
        const script = pipeline.setup ?? settings.setup;
        const forks = this.ledger.state.cursors.get(ownerOf(cursor))?.forks ?? [];
        return script
          ? this.environments.setup(
              script,
              forks.map((id) => nodeOf(pipeline, id)),
            )
          : undefined;
      },
      exclude,
      elsewhere: remoteStage?.branches,
      hasEnded: (copy) => !isInUse(this.ledger.state, copy),
      isAnyToBegin: () => hasBranchesToBegin(this.ledger.state),
      stopCommandsIn: (workspace) => this.environments.cleanup(workspace),
    });
    this.#branch = worktree && (parent ? parent.#branch : new RunBranch(worktree, host.env));
    this.workspace = new LocalWorkspace(
      { path: settings.cwd, env },
      { history: this.workspaceHistory, copies },
      this.#branch,
    );
  }

  /** This run, after the outermost one if that works in the same folder: then it is a part of that. */
  get sharingFolder(): RunScope[] {
    return this.root !== this && this.root.settings.cwd === this.settings.cwd ? [this.root, this] : [this];
  }

  /** Aborts when the run halts. */
  get signal(): AbortSignal {
    return this.#stopping.signal;
  }

  halt(halt: Halt): void {
    this.#resolveHalted(halt);
    this.#stopping.abort();
  }

  /** Stops the run because of a fault that is no stage's outcome. */
  readonly abandon = (error: unknown): void => this.halt({ status: "broken", error });

  /** The items that a cursor works on, outermost first, with those of the runs around this one. */
  itemsAround(cursor: string): EnclosingItem[] {
    const own = this.ledger.history.itemsAround(cursor);
    return [
      ...this.#outerItems,
      ...own.map((item) => ({ label: item.label, address: itemAddress(this.id, item.cursor) })),
    ];
  }

  /** Journals something and tells the listener of it. */
  remark(remark: Remark, consumes?: number): void {
    this.ledger.append({ type: "remark", remark: this.masker.maskData(remark) }, { consumes });
  }

  /** Journals a value for an attempt, without its secrets. */
  note(serial: number, key: string, value: unknown, consumes?: number): void {
    const earlier = this.#masksInMemos(serial);
    const masks = new Set(earlier);
    const masked = this.masker.maskData(value, masks);
    if (masks.size > earlier.length) this.ledger.append({ type: "memo", serial, key: MASKS, value: [...masks] });
    this.ledger.append({ type: "memo", serial, key, value: masked }, { sync: true, consumes });
  }

  /** What was noted, with its secrets. */
  recall(serial: number, key: string): unknown {
    const masks = this.#masksInMemos(serial);
    const value = this.ledger.recall(serial, key);
    return masks.length === 0 ? value : mapStrings(value, (text) => this.masker.unmask(text, masks));
  }

  #masksInMemos(serial: number): string[] {
    const masks = this.ledger.recall(serial, MASKS);
    return Array.isArray(masks) ? masks : [];
  }

  /** Notes which journal holds an attempt's work, for those who read along. */
  delegate({ serial, node }: StageOrder, journalId: string, independent = false): void {
    this.ledger.append({ type: "delegated", serial, node, journalId, independent: independent || undefined });
  }

  emit(body: EventBody): void {
    this.publish({ ...body, runId: this.id, timestamp: Date.now() });
  }

  publish(event: RunEvent): void {
    try {
      this.#listener(event);
    } catch (error) {
      this.abandon(error);
    }
  }
}

/** What stands in for the rest of a run, in a process that runs only one of its stages. */
export interface RemoteStage {
  /** It counts what is spent in other processes too. */
  readonly budget: Budget;
  readonly snapshotFolder: string;
  readonly branches: BranchesElsewhere;
  /** The stage never waits for a person: it pauses, and is run again with an answer, or with this set. */
  readonly timeIsUp: boolean;
  /** Puts the journals and the workspace where another process would find them. */
  save(): Promise<void>;
}

import type { Approver, Spend } from "@attractor/agent";
import type { StageOrder } from "../engine/protocol.js";
import { rememberedKey } from "../record/memos.js";
import type { StageWork } from "../record/records.js";
import type { RunScope } from "../runs/run-scope.js";
import type { StageClock } from "../runs/stage-clock.js";
import type { Guard } from "../workspace/protect.js";
import { ArtifactStore } from "../workspace/run-folder/artifact-store.js";
import { StageFolder } from "../workspace/run-folder/stage-folder.js";
import type { Stage, StageResult } from "./handler.js";
import { StageView } from "./stage-view.js";
import type { VerificationResult } from "./verification/result.js";

export type BuiltInHandler = (stage: ActiveStage) => StageResult | Promise<StageResult>;

/** A stage, with the reach into its run that the built-in handlers need. */
export class ActiveStage extends StageView implements Stage {
  readonly run: RunScope;
  readonly workspace: string;
  readonly files: StageFolder;
  readonly artifacts: ArtifactStore;
  readonly signal: AbortSignal;
  /** What a handler adds to the attempt's record. */
  usage: Pick<StageWork, "costUsd" | "model" | "sessionId" | "baseline" | "logs" | "addedTests"> = {};
  /** What holds it to its `protect`, if it has any. */
  guard: Guard | undefined;
  /** How far the verification of its work has come. */
  verification: VerificationResult | undefined;

  /** The error for which a request is being tried again, until one is answered. */
  providerTrouble: string | undefined;
  readonly #clock: StageClock | undefined;

  constructor(run: RunScope, order: StageOrder, workspace: string, signal: AbortSignal, clock?: StageClock) {
    super(run, order);
    this.run = run;
    this.workspace = workspace;
    this.files = new StageFolder(run.settings.runDir, order);
    this.artifacts = new ArtifactStore(run.settings.runDir);
    this.signal = clock ? AbortSignal.any([signal, clock.signal]) : signal;
    this.#clock = clock;
  }

  // These are fields, so that a handler may destructure its stage.

  readonly remember = async <T>(key: string, compute: () => T | Promise<T>): Promise<T> => {
    const known = this.recall<{ value: T }>(rememberedKey(key));
    if (known) return known.value;
    const value = await compute();
    this.note(rememberedKey(key), { value });
    return value;
  };

  readonly charge = (spend: Spend): void => {
    this.run.ledger.append({ type: "charge", serial: this.order.serial, spend }, { sync: true });
    this.run.budget.add(spend);
  };

  /** Puts a model's call to whoever approves them. With nobody to ask, the run pauses. */
  readonly approve: Approver = (request, signal) =>
    this.waitForPerson(async () => this.run.services.approve?.(request, signal) ?? { decision: "pause" });

  /** The stage's `timeout` stands still meanwhile. */
  waitForPerson<T>(wait: () => Promise<T>): Promise<T> {
    return this.#clock ? this.#clock.standDuring(wait) : wait();
  }

  /** Adds to the cost in the attempt's record. The session that spent it has told the run's budget. */
  addCost(costUsd: number): void {
    this.usage = { ...this.usage, costUsd: (this.usage.costUsd ?? 0) + costUsd };
  }

  /** Journals a value for this attempt, in place of any earlier one with that key. */
  note(key: string, value: unknown, consumes?: number): void {
    this.run.ledger.append({ type: "memo", serial: this.order.serial, key, value }, { sync: true, consumes });
  }

  /** `T` is the caller's word for what it noted under this key. */
  recall<T>(key: string): T | undefined {
    return this.run.ledger.recall(this.order.serial, key) as T | undefined;
  }

  /** Notes which journal holds this attempt's work, for those who read along. */
  delegateTo(journalId: string, independent = false): void {
    const { serial, node } = this.order;
    this.run.ledger.append({ type: "delegated", serial, node, journalId, independent: independent || undefined });
  }

  warn(message: string): void {
    this.run.remark({ type: "warning", node: this.node.id, message });
  }
}

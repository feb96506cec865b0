import { join } from "node:path";
import type { Masker } from "@attractor/agent";
import { MAIN } from "../../engine/state.js";
import type { Ledger } from "../../record/ledger.js";
import { writeJson } from "./files.js";

const INTERVAL_MS = 1000;
/** Waiting this long for each attempt that it lists keeps its share of a long run's time the same. */
const MS_PER_ATTEMPT = 1;

/** A run's state in the specification's shape. */
export interface Checkpoint {
  readonly timestamp: string;
  readonly current_node: string;
  readonly completed_nodes: readonly string[];
  readonly node_retries: Readonly<Record<string, number>>;
  readonly context: Readonly<Record<string, unknown>>;
  readonly logs: readonly string[];
}

export function checkpointOf({ history, state }: Ledger): Checkpoint {
  const stages = [...history.stages.values()];
  const retries = new Map(stages.map(({ node, attempt }) => [node, attempt - 1]));
  return {
    timestamp: new Date().toISOString(),
    current_node: history.completed.at(-1) ?? "",
    completed_nodes: history.completed,
    node_retries: Object.fromEntries([...retries].filter(([, count]) => count > 0)),
    context: Object.fromEntries(state.cursors.get(MAIN)?.context ?? []),
    logs: stages.map(
      ({ node, item, status, detail }) =>
        `${node}${item ? ` [${item}]` : ""}: ${status}${detail ? ` (${detail})` : ""}`,
    ),
  };
}

interface CheckpointedRun {
  readonly ledger: Ledger;
  readonly masker: Masker;
}

export function writeCheckpoint(runDir: string, { ledger, masker }: CheckpointedRun): Checkpoint {
  const checkpoint = checkpointOf(ledger);
  writeJson(join(runDir, "checkpoint.json"), { ...checkpoint, context: masker.maskData(checkpoint.context) });
  return checkpoint;
}

/** Keeps `checkpoint.json` for other tools. It grows with the run, so it is written at most once a second, and ever more rarely. */
export class CheckpointWriter {
  readonly #save: () => void;
  readonly #onError: (error: unknown) => void;
  readonly #ledger: Ledger;
  #timer: NodeJS.Timeout | undefined;

  constructor(run: CheckpointedRun, onSaved: (node: string) => void, onError: (error: unknown) => void) {
    this.#onError = onError;
    this.#ledger = run.ledger;
    this.#save = () => onSaved(writeCheckpoint(run.ledger.history.settings.runDir, run).current_node);
  }

  saveSoon(): void {
    const waitMs = Math.max(INTERVAL_MS, this.#ledger.history.stages.size * MS_PER_ATTEMPT);
    this.#timer ??= setTimeout(() => this.saveNow(), waitMs);
  }

  saveNow(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    try {
      this.#save();
    } catch (error) {
      this.#onError(error);
    }
  }
}

import type { SessionEvent } from "@attractor/agent";
import type { Journal, Store } from "@attractor/store";
import type { Outcome } from "../../engine/outcome.js";
import type { Pipeline } from "../../language/graph/pipeline.js";
import { attemptOf, findRun } from "../../record/find-run.js";
import { type History, historyOf } from "../../record/history.js";
import { Ledger } from "../../record/ledger.js";
import { recordedPrompt } from "../../record/memos.js";
import { type Preparer, prepareRun, prepareRunByHost } from "../../record/prepare-run.js";
import type { RunRecord } from "../../record/records.js";
import type { StageReport } from "../../record/run-fold.js";
import { type Checkpoint, checkpointOf } from "../../workspace/run-folder/checkpoint.js";
import { transcriptOf } from "./event-reader.js";

/** What an attempt was given, and what it gave. */
export interface StageTexts {
  readonly serial: number;
  /** What the model was sent; or, where none was asked, the node's own prompt. */
  readonly prompt?: string;
  readonly command?: string;
  readonly output?: string;
  readonly outcome?: Outcome;
}

/** Reads the attempt with this serial, or a node's latest. */
export function readStage(store: Store, reference: string, stage: string | number): StageTexts {
  const journal = findRun(store, reference);
  const history = historyOf(journal.read());
  return textsOf(journal, attemptOf(history, stage), pipelineOf(history));
}

/** Like `readStage`, with the pipeline prepared by a host. */
export async function readStageByHost(
  store: Store,
  reference: string,
  stage: string | number,
  prepare?: Preparer,
): Promise<StageTexts> {
  const journal = findRun(store, reference);
  const history = historyOf(journal.read());
  return textsOf(journal, attemptOf(history, stage), await pipelineByHost(history, prepare));
}

function textsOf(journal: Journal<RunRecord>, { serial, node }: StageReport, pipeline: Pipeline): StageTexts {
  const { prompt, command } = pipeline.nodes.get(node) ?? {};
  let texts: StageTexts = { serial, prompt: prompt || undefined, command: command || undefined };
  for (const { record } of journal.read()) {
    const briefing = recordedPrompt(record);
    if (briefing?.serial === serial) texts = { ...texts, prompt: briefing.prompt };
    if (record.type === "step" && record.event.type === "stage_finished" && record.event.serial === serial) {
      return { ...texts, output: record.work?.output, outcome: record.event.outcome };
    }
  }
  return texts;
}

/** The whole replies and calls of the agent that made an attempt, which is named as for `readStage`. */
export function readTranscript(store: Store, reference: string, stage: string | number): SessionEvent[] {
  const journal = findRun(store, reference);
  return transcriptOf(store, journal, attemptOf(historyOf(journal.read()), stage).serial);
}

/** A run's checkpoint as its journal has it, which `checkpoint.json` may lag behind. */
export function readCheckpoint(store: Store, reference: string): Checkpoint {
  const journal = findRun(store, reference);
  return checkpointOf(new Ledger(pipelineOf(historyOf(journal.read())), journal, () => undefined));
}

/** Like `readCheckpoint`, with the pipeline prepared by a host. */
export async function readCheckpointByHost(store: Store, reference: string, prepare?: Preparer): Promise<Checkpoint> {
  const journal = findRun(store, reference);
  return checkpointOf(new Ledger(await pipelineByHost(historyOf(journal.read()), prepare), journal, () => undefined));
}

/** A reader has none of the run's handlers, and a simulation needs none. */
function pipelineOf({ started, settings }: History): Pipeline {
  return prepareRun(started.source, { ...settings, simulate: true }, {}).pipeline;
}

async function pipelineByHost({ started, settings }: History, prepare?: Preparer): Promise<Pipeline> {
  return (await prepareRunByHost(started.source, { ...settings, simulate: true }, { prepare })).pipeline;
}

import type { Store } from "@attractor/store";
import type { Ending, Notice, StageOrder } from "../../engine/protocol.js";
import { runningOrder } from "../../engine/step.js";
import { nodeOf } from "../../language/graph/edges.js";
import type { PipelineSource } from "../../language/graph/pipeline.js";
import { type PrepareOptions, validateOrThrow } from "../../language/prepare-pipeline.js";
import { findRun } from "../../record/find-run.js";
import { historyOf } from "../../record/history.js";
import { listPaths } from "../../record/list-paths.js";
import { recordedPrompt } from "../../record/memos.js";
import { transformsFor } from "../../record/prepare-run.js";
import { backendCapabilities } from "../../stages/agents/backend-agent.js";
import { builtInCapabilities } from "../../stages/agents/built-in-agent.js";
import { withOutputKey } from "../../stages/context/handler.js";
import type { AgentCapabilities } from "../../stages/context/stage-agent.js";
import { gateChoices } from "../../stages/interview/gate-choices.js";
import { describeEnding, OfflineRun, type StepRecord } from "./offline-run.js";

/** How to replay a run. It needs the `transforms` and `handlerTypes` that the run had. */
export interface ReplayOptions extends Pick<PrepareOptions, "transforms" | "handlerTypes"> {
  /** An edited pipeline. By default it is the one that the run recorded. */
  readonly source?: PipelineSource;
}

/** A place where a replay is not as the run was. */
export interface ReplayDifference {
  /** `command` is a tool node's command, a `land_command`, or a node's type and checks: after such a change its recorded outcome means little. */
  readonly kind: "route" | "prompt" | "command";
  readonly node: string;
  /** The label of the item that the stage works on. */
  readonly item?: string;
  readonly visit: number;
  readonly attempt: number;
  /** The nodes that were visited up to there. */
  readonly path: readonly string[];
  readonly recorded: string;
  readonly replayed: string;
}

/** What came of a replay. */
export interface Replay {
  readonly runId: string;
  /** How many stages were replayed, each retry counted. */
  readonly stages: number;
  /** In order. The replay goes on past a prompt or a command, and ends at a route. */
  readonly differences: readonly ReplayDifference[];
}

/** Feeds a run's recorded outcomes through a pipeline. It calls no model, runs no command and writes nothing. */
export function replayRun(store: Store, reference: string, { source, ...options }: ReplayOptions = {}): Replay {
  const journal = findRun(store, reference);
  const entries = [...journal.read()];
  const { started, settings } = historyOf(entries);
  const { goal, defaultGoal, variables } = settings;
  const transforms = transformsFor(settings.languageVersion, options.transforms);
  const rehearse = (text: PipelineSource): OfflineRun =>
    new OfflineRun(
      validateOrThrow(text, { ...options, goal, defaultGoal, variables, transforms }),
      journal.id,
      settings,
    );
  const records = entries.map(({ record }) => record);
  const hadNoSessions =
    records.some(recordedPrompt) &&
    !records.some((record) => (record.type === "step" ? record.work?.sessionId : record.type === "delegated"));
  const comparison = new Comparison(
    rehearse(started.source),
    rehearse(source ?? started.source),
    hadNoSessions ? backendCapabilities : builtInCapabilities,
  );
  for (const record of records) {
    const briefing = recordedPrompt(record);
    if (briefing) comparison.compareTask(briefing.serial, briefing.prompt);
    if (record.type === "step" && !comparison.compareStep(record)) break;
  }
  return { runId: journal.id, stages: comparison.stages, differences: comparison.differences };
}

/** Takes two pipelines through one run. The original supplies what the journal does not hold, such as a gate's question. */
class Comparison {
  readonly differences: ReplayDifference[] = [];
  stages = 0;
  readonly #original: OfflineRun;
  readonly #edited: OfflineRun;
  readonly #agent: AgentCapabilities;
  readonly #compared = new Set<number>();

  constructor(original: OfflineRun, edited: OfflineRun, agent: AgentCapabilities) {
    this.#original = original;
    this.#edited = edited;
    this.#agent = agent;
  }

  compareTask(serial: number, prompt?: string): void {
    const [before, after] = [this.#original, this.#edited].map(({ ledger }) => runningOrder(ledger.state, serial));
    if (!before || !after || this.#compared.has(serial)) return;
    this.#compared.add(serial);
    this.stages++;
    this.#note("command", after, workOf(this.#original, before), workOf(this.#edited, after));
    const recorded = prompt ?? this.#original.promptOf(before, this.#agent);
    this.#note("prompt", after, recorded ?? "", this.#edited.promptOf(after, this.#agent) ?? "");
    this.#note("prompt", after, optionsOf(this.#original, before), optionsOf(this.#edited, after));
  }

  /** Whether the replay is still on the run's route. */
  compareStep({ event, work, notices }: StepRecord): boolean {
    const order = "serial" in event ? runningOrder(this.#edited.ledger.state, event.serial) : undefined;
    if (order) this.compareTask(order.serial);
    const path = this.#edited.ledger.history.path.length;
    this.#original.feed(event, work);
    let replayedEvent = event;
    if (order && event.type === "stage_finished") {
      const node = nodeOf(this.#edited.pipeline, order.node);
      const { output: _, ...outcome } = withOutputKey(node, { ...event.outcome, output: work?.output });
      replayedEvent = { ...event, outcome };
    }
    const replayed = this.#edited.feed(replayedEvent, work);
    const same =
      movesIn(notices) === movesIn(replayed) && this.#original.ending?.status === this.#edited.ending?.status;
    if (same) return true;
    const { node = this.#edited.pipeline.start, item, visit = 1, attempt = 1 } = order ?? {};
    this.differences.push({
      kind: "route",
      node,
      item,
      visit,
      attempt,
      path: this.#edited.ledger.history.path.slice(0, path),
      recorded: narrate(notices, this.#original.ending),
      replayed: narrate(replayed, this.#edited.ending),
    });
    return false;
  }

  #note(
    kind: ReplayDifference["kind"],
    { node, item, visit, attempt }: StageOrder,
    recorded: string,
    replayed: string,
  ): void {
    if (recorded === replayed) return;
    this.differences.push({
      kind,
      node,
      item,
      visit,
      attempt,
      path: [...this.#edited.ledger.history.path],
      recorded,
      replayed,
    });
  }
}

function workOf({ pipeline }: OfflineRun, order: StageOrder): string {
  const { type, command, verification, parallel } = nodeOf(pipeline, order.node);
  if (order.landing?.step === "check") return parallel.landCommand ?? "";
  if (type === "tool") return command;
  const { command: check, files = [], schema, criteria, votes } = verification ?? {};
  const checks = [check, ...files, schema && JSON.stringify(schema), criteria, votes && `verify_votes=${votes}`];
  return [`a node of type ${type}`, ...checks.filter(Boolean).map((text) => `verified by: ${text}`)].join("\n");
}

/** A person is shown these too, and the recorded answer may be none of the new ones. */
function optionsOf({ pipeline }: OfflineRun, order: StageOrder): string {
  const node = nodeOf(pipeline, order.node);
  return node.type === "wait.human"
    ? gateChoices(node)
        .map(({ label }) => label)
        .sort()
        .join("\n")
    : "";
}

/** What must be the same for the recorded outcomes to fit the stages that follow. */
function movesIn(notices: readonly Notice[]): string {
  const moves = notices.map((notice) => {
    if (notice.type === "stage_started") return [notice.serial, notice.node, notice.attempt, notice.landing?.step];
    if (notice.type === "edge_taken") return notice.to;
    if (notice.type === "parallel_started") return [notice.type, notice.items];
    return notice.type === "branch_completed" ? [notice.id, notice.status] : notice.type;
  });
  return JSON.stringify(moves);
}

function narrate(notices: readonly Notice[], ending: Ending | undefined): string {
  const told = notices.flatMap((notice) => {
    if (notice.type === "edge_taken") return `goes to ${notice.to}, since ${notice.explanation}`;
    if (notice.type === "stage_retrying") return `is tried again (attempt ${notice.attempt} of ${notice.maxAttempts})`;
    if (notice.type === "parallel_started" && notice.items)
      return `has the items ${listPaths(notice.items) || "(none)"}`;
    if (notice.type === "branch_started") return `starts ${notice.item ?? "a branch"} at ${notice.id}`;
    if (notice.type === "stage_started" && notice.landing)
      return `${notice.landing.step === "check" ? "runs land_command for" : "lands"} ${notice.landing.id}`;
    if (notice.type === "branch_completed") return `ends the branch ${notice.id} as ${notice.status}`;
    return notice.type === "loop_restarted" ? "restarts the run" : [];
  });
  if (ending) told.push(describeEnding(ending));
  const started = notices.flatMap((notice) => (notice.type === "stage_started" ? notice.node : []));
  return told.length > 0 ? told.join("; ") : `starts ${started.join(", ") || "nothing"}`;
}

import { InMemoryJournal } from "@attractor/store";
import type { Ending, EngineEvent, Notice, StageOrder } from "../../engine/protocol.js";
import { runningOrders } from "../../engine/step.js";
import type { Pipeline } from "../../language/graph/pipeline.js";
import { Ledger } from "../../record/ledger.js";
import type { RunRecord, StageWork } from "../../record/records.js";
import type { RunSettings } from "../../record/settings.js";
import { builtInCapabilities } from "../../stages/agents/built-in-agent.js";
import type { Finished } from "../../stages/context/handler.js";
import type { AgentCapabilities } from "../../stages/context/stage-agent.js";
import { asksModel } from "../../stages/context/stage-model.js";
import { StageView, type ViewedRun } from "../../stages/context/stage-view.js";
import { briefingOf } from "../../stages/model/briefing.js";
import { stagePrompt } from "../../stages/model/stage-prompt.js";

export type StepRecord = Extract<RunRecord, { type: "step" }>;

const OFFLINE: RunSettings = {
  variables: {},
  cwd: "/workspace",
  runDir: "/run",
  simulate: true,
  autoApprove: false,
  bounds: {},
  permissions: { mode: "read-only" },
  sandbox: "off",
  allowNetwork: false,
  snapshots: false,
};

/** A run in memory, with a real run's engine, ledger and prompts. Its caller says how each stage ends. */
export class OfflineRun implements ViewedRun {
  readonly id: string;
  readonly pipeline: Pipeline;
  readonly settings: RunSettings;
  readonly ledger: Ledger;
  readonly steps: StepRecord[] = [];
  /** Set while no stage is running. */
  ending: Ending | undefined;
  readonly #sessions = new Set<string>();

  constructor(pipeline: Pipeline, id = "scenario", settings = OFFLINE) {
    this.id = id;
    this.pipeline = pipeline;
    this.settings = settings;
    const source = { path: "", text: "", files: {}, children: {} };
    const started: RunRecord = { type: "run_started", name: pipeline.name, goal: pipeline.goal, source, settings };
    this.ledger = new Ledger(pipeline, new InMemoryJournal<RunRecord>(id, [started]), ({ record }) => {
      if (record.type === "step") this.steps.push(record);
    });
  }

  /** In the order that they were started. */
  get running(): StageOrder[] {
    return runningOrders(this.ledger.state);
  }

  /** The edges that have been taken, by index. */
  get edges(): Set<number> {
    const notices = this.steps.flatMap((step) => step.notices);
    return new Set(notices.flatMap((notice) => ("edge" in notice ? (notice.edge ?? []) : [])));
  }

  feed(event: EngineEvent, work?: StageWork): readonly Notice[] {
    if (work?.sessionId !== undefined) this.#sessions.add(work.sessionId);
    this.ending = this.ledger.step(event, work).find((command) => command.type === "end")?.ending;
    return this.steps.at(-1)?.notices ?? [];
  }

  finish(order: StageOrder, { output, ...outcome }: Finished): readonly Notice[] {
    const stage = this.view(order);
    const sessionId = stage.node.type === "codergen" ? this.#briefing(stage, builtInCapabilities).sessionId : undefined;
    const work = { node: order.node, durationMs: 0, output, sessionId };
    return this.feed({ type: "stage_finished", serial: order.serial, outcome, random: 0.5 }, work);
  }

  view(order: StageOrder): StageView {
    return new StageView(this, order);
  }

  /** What a model or a person would be asked at this attempt. */
  promptOf(order: StageOrder, capabilities = builtInCapabilities): string | undefined {
    const stage = this.view(order);
    const { node } = stage;
    if (node.type === "codergen") return this.#briefing(stage, capabilities).prompt;
    if (asksModel(node)) return stagePrompt(stage, "compact", "");
    if (node.type === "wait.human") return stage.task;
    return node.prompt === "" ? undefined : stage.expand(node.prompt);
  }

  #briefing(stage: StageView, capabilities: AgentCapabilities): ReturnType<typeof briefingOf> {
    return briefingOf(stage, { capabilities, hasSession: (id) => this.#sessions.has(id) });
  }
}

/** How a run ends, as a clause. */
export function describeEnding(ending: Ending): string {
  if (ending.status === "success") return "the run succeeds";
  if (ending.status === "fail") return `the run fails: ${ending.reason}`;
  return `the run pauses: ${ending.pauses.map(({ reason }) => reason).join("; ")}`;
}

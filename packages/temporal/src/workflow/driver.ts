import type { Attempted } from "@attractor/pipeline/internal/driver";
import { type EngineEvent, runningOrder, type StageOrder, step } from "@attractor/pipeline/internal/engine";
import { condition, workflowInfo } from "@temporalio/workflow";
import type { Answer, Halt, Request } from "../protocol.js";
import { Flights, type Landing } from "./activities.js";
import { concerns, keepAnswer, replaceAnswers } from "./requests.js";
import type { Wait, WorkflowState } from "./state.js";
import { acknowledge, append, takeReport } from "./state.js";

/** The graph alone settles these, so they need no worker. */
const FREE_TYPES = new Set(["start", "exit", "conditional", "parallel"]);
/** What one workflow task may do. Its commands must fit in one message, and it must not look like a deadlock. */
const TASK_EFFORT = 480;
const LAUNCH_EFFORT = 20;
/** How far past its limit the history may grow while it waits for a moment at which no stage is running. */
const HISTORY_PATIENCE = 5;
const MOST_HISTORY_BYTES = 20_000_000;

export const CANCELLED: Halt = { status: "cancelled", reason: "It was cancelled." };

/** The driver. It does what the engine orders and tells it what happened, as the local one does. */
export class Driver {
  readonly #state: WorkflowState;
  readonly #flights: Flights;
  readonly #cancellations: string[] = [];
  #halt: Halt | undefined;
  #task = { number: 0, effort: 0 };

  constructor(state: WorkflowState) {
    this.#state = state;
    this.#flights = new Flights(state);
  }

  /** The requests to cancel that wait for the run to have stopped. */
  get cancellations(): readonly string[] {
    return this.#cancellations;
  }

  begin(): void {
    const { engine, settings } = this.#state;
    this.#tell({ type: engine.cursors.size === 0 ? "started" : "resumed", maxVisits: settings.bounds.maxVisits });
  }

  /** Resolves, with no stage running, to why the run has halted; or to nothing, if it should continue as new. */
  async drive(): Promise<Halt | undefined> {
    const { requests } = this.#state;
    for (;;) {
      for (let landing = this.#flights.takeLanding(); landing; landing = this.#flights.takeLanding())
        this.#land(landing);
      for (const request of requests.splice(0)) this.#hear(request);
      this.#watchDuration();
      if (!this.#halt && this.#flights.areAllDown && this.#isHistoryOver(1)) return undefined;
      this.#launchWhatIsDue();
      if (this.#flights.areAllDown) this.#pauseIfAllAreAsking();
      if (this.#flights.areAllDown && this.#halt) return this.#halt;

      const hasNews = (): boolean => this.#flights.hasLanding || requests.length > 0;
      const wakeAt = this.#nextDeadline();
      await (wakeAt === Infinity ? condition(hasNews) : condition(hasNews, Math.max(1, wakeAt - Date.now())));
    }
  }

  #tell(event: EngineEvent, work?: Attempted["work"]): void {
    const { pipeline, engine, waits, settings } = this.#state;
    const { commands, notices } = step(pipeline, engine, event);
    append(this.#state, { type: "step", event, notices, work });
    for (const command of commands) {
      if (command.type === "end") {
        this.#halt = command.ending.status === "paused" ? (this.#halt ?? command.ending) : command.ending;
      } else if (command.type === "run_stage") {
        waits.set(command.order.serial, { dueAt: Date.now() + (settings.simulate ? 0 : command.order.delayMs) });
      } else {
        waits.delete(command.serial);
        this.#flights.stop(command.serial);
      }
    }
  }

  #land({ order, answers, report, fault = "It was cancelled from outside." }: Landing): void {
    const state = this.#state;
    if (report) {
      takeReport(state, report);
      state.answers = state.answers.filter(({ id }) => !report.usedAnswers.includes(id));
      if (report.spent.tokens >= state.spent.tokens) state.spent = report.spent;
    }
    const { serial, node } = order;
    if (!runningOrder(state.engine, serial)) return;
    if (!report) {
      const pause = { cause: "storage", reason: `No worker could finish ${node}: ${fault}` } as const;
      if (!this.#halt) this.#tell({ type: "stage_paused", serial, pause }, { node, durationMs: 0 });
      return;
    }
    const { event, work } = report;
    if (event.type !== "stage_paused" || event.pause.cause !== "question") {
      this.#tell(event, work);
      return;
    }
    // The engine is told only when nothing else is running, so that an answer is taken while other branches go on.
    const { type, timeoutMs, gate } = state.pipeline.nodes.get(node) ?? {};
    const timeDecides = type === "wait.human" && timeoutMs !== undefined && gate?.defaultChoice !== undefined;
    const asked = { event, work, offered: answers.map(({ id }) => id) };
    state.waits.set(serial, { asked, dueAt: timeDecides ? Date.now() + timeoutMs : undefined });
  }

  #hear(request: Request): void {
    const state = this.#state;
    if (request.type === "cancel") {
      this.#cancellations.push(request.id);
      this.#stop(CANCELLED);
    } else if (request.type === "answer") {
      acknowledge(state, request.id, keepAnswer(state, request.answer));
    } else if (request.changes) {
      acknowledge(state, request.id, `Run ${state.run.id} is running. Cancel it to change its options.`);
    } else {
      replaceAnswers(state, request.answers);
      acknowledge(state, request.id);
    }
  }

  #stop(halt: Halt): void {
    this.#halt ??= halt;
    this.#flights.stopAll();
  }

  get #maxDurationMs(): number {
    const { settings, pipeline } = this.#state;
    return settings.bounds.maxDurationMs ?? pipeline.bounds.maxDurationMs ?? Infinity;
  }

  get #endOfTime(): number {
    return this.#state.openedAt + this.#maxDurationMs - this.#state.activeMs;
  }

  #watchDuration(): void {
    if (Date.now() < this.#endOfTime) return;
    const reason = `The run has gone on for its max_duration of ${this.#maxDurationMs / 1000} s.`;
    this.#stop({ status: "paused", pauses: [{ cause: "max_duration", reason }] });
  }

  #isHistoryOver(factor: number): boolean {
    const { historyLength, historySize, continueAsNewSuggested } = workflowInfo();
    const isSuggested = factor === 1 && continueAsNewSuggested;
    return isSuggested || historyLength >= this.#state.maxHistoryEvents * factor || historySize > MOST_HISTORY_BYTES;
  }

  /** A cancelled stage must have stopped before a later one starts, and a long history must drain to be let go of. */
  get #mayLaunch(): boolean {
    const isDraining = !this.#flights.areAllDown && this.#isHistoryOver(HISTORY_PATIENCE);
    return !this.#halt && !this.#flights.isOneStopping && !isDraining;
  }

  #launchWhatIsDue(): void {
    const { waits, engine, pipeline } = this.#state;
    const { historyLength } = workflowInfo();
    if (this.#task.number !== historyLength) this.#task = { number: historyLength, effort: 0 };
    // Settling one stage orders the next, so this map grows while it is walked.
    for (const [serial, wait] of waits) {
      if (!this.#mayLaunch || this.#task.effort >= TASK_EFFORT) return;
      const order = runningOrder(engine, serial);
      if (!order || this.#dueAt(order, wait) > Date.now()) continue;
      waits.delete(serial);
      const { given, gather, node } = order;
      if (given && !gather && FREE_TYPES.has(pipeline.nodes.get(node)?.type ?? "")) {
        this.#task.effort++;
        this.#tell({ type: "stage_finished", serial, outcome: given, random: 0 }, { node, durationMs: 0 });
      } else {
        this.#task.effort += LAUNCH_EFFORT;
        const timeIsUp = wait.asked !== undefined && (wait.dueAt ?? Infinity) <= Date.now();
        this.#flights.launch(order, this.#answersFor(order), timeIsUp);
      }
    }
  }

  #answersFor(order: StageOrder): Answer[] {
    const state = this.#state;
    return state.answers.filter((answer) => concerns(state, order, answer) && !this.#flights.holds(answer));
  }

  #dueAt(order: StageOrder, { dueAt = Infinity, asked }: Wait): number {
    return asked && this.#answersFor(order).some(({ id }) => !asked.offered.includes(id)) ? 0 : dueAt;
  }

  #nextLaunch(): number {
    const { waits, engine } = this.#state;
    return [...waits].reduce((earliest, [serial, wait]) => {
      const order = runningOrder(engine, serial);
      return order ? Math.min(earliest, this.#dueAt(order, wait)) : earliest;
    }, Infinity);
  }

  #nextDeadline(): number {
    return this.#halt ? Infinity : Math.min(this.#endOfTime, this.#mayLaunch ? this.#nextLaunch() : Infinity);
  }

  #pauseIfAllAreAsking(): void {
    if (this.#halt || this.#nextLaunch() !== Infinity) return;
    for (const { asked } of this.#state.waits.values()) if (asked) this.#tell(asked.event, asked.work);
  }
}

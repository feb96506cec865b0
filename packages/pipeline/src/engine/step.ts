import type { Pipeline } from "../language/graph/pipeline.js";
import { initialContext } from "./context.js";
import { enterNode } from "./enter-node.js";
import { finishStage } from "./finish-stage.js";
import { issue, refOf } from "./orders.js";
import type { Command, EngineEvent, Notice, StageOrder } from "./protocol.js";
import { type Cursor, MAIN, type RunState, type Turn } from "./state.js";

/** The engine's answer to one event. */
export interface Step {
  readonly commands: readonly Command[];
  readonly notices: readonly Notice[];
}

/**
 * The engine. It updates `state` in place and says what to do next. It has no clock, randomness or I/O, so feeding it
 * the same events rebuilds the same state: that is how a run resumes.
 */
export function step(pipeline: Pipeline, state: RunState, event: EngineEvent): Step {
  const turn: Turn = { pipeline, state, commands: [], notices: [], arriving: [] };
  apply(turn, event);
  // Entering one node may set other cursors moving, so this list grows while it is walked.
  for (const cursor of turn.arriving) {
    if (cursor.phase.type === "arriving" && state.cursors.has(cursor.id)) enterNode(turn, cursor, cursor.phase.arrival);
  }
  if (state.running.size === 0) {
    turn.commands.push({
      type: "end",
      ending: state.ending ?? { status: "paused", pauses: [...state.paused.values()] },
    });
  }
  return { commands: turn.commands, notices: turn.notices };
}

function apply(turn: Turn, event: EngineEvent): void {
  switch (event.type) {
    case "started":
    case "resumed":
      turn.state.maxVisits = event.maxVisits;
      if (event.type === "started") start(turn);
      else resume(turn);
      return;
    case "stage_finished": {
      const { cursor, order } = takeRunning(turn.state, event.serial);
      finishStage(turn, cursor, order, event.outcome, event.random);
      return;
    }
    case "stage_paused": {
      const { cursor, order } = takeRunning(turn.state, event.serial);
      const pause = { node: order.node, ...event.pause };
      turn.state.paused.set(cursor.id, pause);
      turn.notices.push({ type: "stage_paused", ...refOf(order), pause });
      return;
    }
  }
}

function start({ pipeline, state, arriving }: Turn): void {
  const cursor: Cursor = {
    id: MAIN,
    forks: [],
    joins: [],
    isolation: [],
    visits: new Map(),
    failuresInARow: new Map(),
    context: initialContext(pipeline, 0),
    restarts: 0,
    phase: {
      type: "arriving",
      arrival: { node: pipeline.start, origin: pipeline.start, outcome: { status: "success" } },
    },
  };
  state.cursors.set(MAIN, cursor);
  arriving.push(cursor);
}

/** Every unfinished stage is ordered again under its old serial, by which a driver finds the work that it has done. */
function resume(turn: Turn): void {
  if (turn.state.ending) return;
  turn.state.paused.clear();
  for (const cursor of turn.state.cursors.values()) {
    const { phase } = cursor;
    if (phase.type === "arriving") turn.arriving.push(cursor);
    if (phase.type !== "stage") continue;
    turn.notices.push({ type: "stage_started", ...refOf(phase.order), resumed: true });
    issue(turn, cursor, { ...phase.order, delayMs: 0 });
  }
}

/** The order with this serial, if a driver should be running it. */
export function runningOrder(state: RunState, serial: number): StageOrder | undefined {
  const phase = state.cursors.get(state.running.get(serial) ?? "")?.phase;
  return phase?.type === "stage" ? phase.order : undefined;
}

/** The stages that a driver should be running, in the order that they were issued. */
export function runningOrders(state: RunState): StageOrder[] {
  return [...state.running.keys()].flatMap((serial) => runningOrder(state, serial) ?? []);
}

function takeRunning(state: RunState, serial: number): { cursor: Cursor; order: StageOrder } {
  const order = runningOrder(state, serial);
  const cursor = order && state.cursors.get(order.cursor);
  if (!order || !cursor) throw new Error(`Stage ${serial} is not running.`);
  state.running.delete(serial);
  return { cursor, order };
}

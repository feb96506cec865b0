import type { Pipeline } from "../language/graph/pipeline.js";
import { isBrake } from "./brakes.js";
import { resumeItems } from "./branches.js";
import { initialContext } from "./context.js";
import { enterNode } from "./enter-node.js";
import { finishStage } from "./finish-stage.js";
import { issue, refOf } from "./orders.js";
import type { Command, EngineEvent, Notice, StageOrder } from "./protocol.js";
import { finishLanding, serveQueues } from "./queue.js";
import { type Cursor, MAIN, type RunState, type Transition } from "./state.js";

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
  const transition: Transition = { pipeline, state, commands: [], notices: [], arriving: [] };
  apply(transition, event);
  // Entering one node may set other cursors moving, so this list grows while it is walked.
  for (const cursor of transition.arriving) {
    if (cursor.phase.type === "arriving" && state.cursors.has(cursor.id))
      enterNode(transition, cursor, cursor.phase.arrival);
  }
  serveQueues(transition);
  if (state.running.size === 0) {
    transition.commands.push({
      type: "end",
      ending: state.ending ?? { status: "paused", pauses: [...state.paused.values()] },
    });
  }
  return { commands: transition.commands, notices: transition.notices };
}

function apply(transition: Transition, event: EngineEvent): void {
  switch (event.type) {
    case "started":
    case "resumed":
      transition.state.maxVisits = event.maxVisits;
      transition.state.noBrakes = event.noBrakes;
      if (event.type === "started") start(transition);
      else resume(transition, !event.unseen);
      return;
    case "branches_kept":
      transition.state.kept = new Map(event.branches.map((branch) => [branch.key, { ...branch, stages: [] }]));
      transition.state.piloted = event.piloted;
      return;
    case "stage_finished": {
      const { cursor, order } = takeRunning(transition.state, event.serial);
      if (order.landing) finishLanding(transition, cursor, order, event.outcome);
      else finishStage(transition, cursor, order, event.outcome, event.random);
      return;
    }
    case "stage_paused": {
      const { cursor, order } = takeRunning(transition.state, event.serial);
      const pause = { node: order.node, ...event.pause };
      transition.state.paused.set(cursor.id, pause);
      transition.notices.push({ type: "stage_paused", ...refOf(order), pause });
      return;
    }
  }
}

function start({ pipeline, state, arriving }: Transition): void {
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
function resume(transition: Transition, wasSeen: boolean): void {
  const { state } = transition;
  if (state.ending) return;
  const braked = new Set([...state.paused].flatMap(([id, pause]) => (wasSeen && isBrake(pause) ? id : [])));
  state.paused.clear();
  for (const cursor of [...state.cursors.values()]) {
    const { phase } = cursor;
    if (phase.type === "forked") resumeItems(transition, cursor, phase.fork, braked.has(cursor.id));
    // An item that waits to enter a node was set aside, and its fan brings it back.
    if (phase.type === "arriving" && !cursor.item) transition.arriving.push(cursor);
    if (phase.type !== "stage") continue;
    transition.notices.push({ type: "stage_started", ...refOf(phase.order), resumed: true });
    issue(transition, cursor, { ...phase.order, delayMs: 0 });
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

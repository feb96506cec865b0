import { initialState } from "../src/engine/state.js";
import { step } from "../src/engine/step.js";
import { validateOrThrow } from "../src/index.js";

/** Wraps statements in a digraph that has `start` and `exit`. */
export const graph = (body) => `digraph T {\n start [shape=Mdiamond]\n exit [shape=Msquare]\n${body}\n}\n`;

/**
 * Drives the pure engine with no I/O. `script` gives each node's outcomes in turn, as outcomes or as statuses; the last
 * repeats, and a node that has none succeeds. Landings take theirs from `check` and `land`. Stages finish in the order that they were started.
 */
export function walk(body, script = {}, { maxVisits } = {}) {
  const pipeline = validateOrThrow(graph(body));
  const state = initialState();
  const walked = { notices: [], orders: [], cancelled: [], ending: undefined, path: "", state };
  const queue = [];
  const feed = (event) => {
    const { commands, notices } = step(pipeline, state, event);
    walked.notices.push(...notices);
    for (const command of commands) {
      if (command.type === "run_stage") queue.push(command.order);
      if (command.type === "cancel_stage") walked.cancelled.push(command.serial);
      if (command.type === "end") walked.ending = command.ending;
    }
  };
  const go = (event) => {
    feed(event);
    for (let order = queue.shift(); order; order = queue.shift()) {
      if (walked.cancelled.includes(order.serial)) continue;
      walked.orders.push(order);
      const step = order.landing?.step;
      const outcomes = [script[step ?? order.node] ?? "success"].flat();
      const turn = step ? walked.orders.filter(({ landing }) => landing?.step === step).length : order.execution;
      const next = (step ? undefined : order.given) ?? outcomes[Math.min(turn, outcomes.length) - 1];
      const outcome = typeof next === "string" ? { status: next, failureReason: `${order.node} said ${next}` } : next;
      feed({ type: "stage_finished", serial: order.serial, outcome, random: 0.5 });
    }
    const visits = walked.notices.filter(
      ({ type, attempt, resumed, landing }) => type === "stage_started" && attempt === 1 && !resumed && !landing,
    );
    walked.path = visits.map(({ node }) => node).join(" ");
    return { ...walked, status: walked.ending.status, resume: (maxVisits) => go({ type: "resumed", maxVisits }) };
  };
  return go({ type: "started", maxVisits });
}

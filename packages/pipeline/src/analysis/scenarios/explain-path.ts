import { describeTest } from "../../engine/choose-route.js";
import { nodeOf } from "../../language/graph/edges.js";
import { describeEnding } from "../replay/offline-run.js";
import type { ScriptedRun, ScriptedRunAttempt } from "./scripted-run.js";

const SHOWN_BEFORE = 6;
const SHOWN_AFTER = 4;

/** Where a run left the expected path, and why. Undefined if it did not. */
export function explainPath(
  scripted: ScriptedRun,
  expected: readonly string[],
): { index: number; message: string } | undefined {
  const { path } = scripted.offline.ledger.history;
  const differing = path.findIndex((id, at) => id !== expected[at]);
  const index = differing < 0 ? path.length : differing;
  if (index === path.length && index === expected.length) return undefined;
  const where = index === 0 ? "at its start" : `after ${path[index - 1]}, at step ${index + 1}`;
  const lines = [
    `The path left the expected one ${where}.`,
    `expected: ${excerpt(expected, index)}`,
    `actual:   ${excerpt(path, index)}`,
    ...reasons(scripted, index, expected[index]),
  ];
  return { index, message: lines.join("\n") };
}

function excerpt(path: readonly string[], index: number): string {
  const from = Math.max(0, index - SHOWN_BEFORE);
  const shown = [
    ...path.slice(from, index),
    `[${path[index] ?? "the end"}]`,
    ...path.slice(index + 1, index + SHOWN_AFTER),
  ];
  return `${from > 0 ? "... " : ""}${shown.join(" -> ")}${path.length > index + SHOWN_AFTER ? " ..." : ""}`;
}

function reasons({ offline, attempts }: ScriptedRun, index: number, wanted: string | undefined): string[] {
  const { stages } = offline.ledger.history;
  const visit = [...stages.values()].filter(({ attempt, landing }) => attempt === 1 && !landing)[index];
  // In a parallel run, the stage that led to a visit need not be the one before it in the path.
  const from = attempts.find(({ order }) => order.serial === visit?.serial)?.order.arrival.from;
  const decider = attempts.findLast(
    ({ order }) => !visit || (order.serial < visit.serial && order.node === (from ?? order.node)),
  );
  const report = decider && stages.get(decider.order.serial);
  if (!decider || !report) return [];
  const name = `${report.node}${decider.visit > 1 ? ` (visit ${decider.visit})` : ""}`;
  const went =
    report.route && `${name} ended as ${report.status} and went to ${report.route.to}: ${report.route.explanation}`;
  const ended = !visit && offline.ending && describeEnding(offline.ending);
  const missed = went && wanted !== undefined && missedRoute(offline, decider, wanted);
  const forked = !went && visit && `${name} started a branch at ${visit.node}`;
  return [went, forked, missed, ended].flatMap((reason) => (reason ? `why: ${reason}` : []));
}

function missedRoute(
  { pipeline }: ScriptedRun["offline"],
  { order, seen }: ScriptedRunAttempt,
  wanted: string,
): string | undefined {
  const node = nodeOf(pipeline, order.node);
  const edges = node.edges.filter(({ to }) => to === wanted);
  if (edges.length === 0)
    return node.retryTargets.includes(wanted) ? undefined : `no edge leads from ${node.id} to ${wanted}`;
  const input = seen && {
    ...seen,
    pipeline,
    node,
    origin: node,
    visits: new Map(),
    inBranch: order.joins.length > 0,
  };
  const needs = edges.flatMap((edge) => {
    if (edge.condition && input) return describeTest(input, edge);
    return edge.label === "" ? [] : `the label "${edge.label}"`;
  });
  return needs.length > 0 ? `the edge to ${wanted} asks for ${needs.join(", or ")}` : undefined;
}

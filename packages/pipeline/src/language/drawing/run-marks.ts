import type { Pipeline } from "../graph/pipeline.js";
import type { DrawingAttributes } from "./graphviz-text.js";

const GREY = { fillcolor: "#f1f5f9", color: "#64748b" };

const COLOURS = {
  running: { fillcolor: "#dbeafe", color: "#2563eb" },
  paused: { fillcolor: "#ede9fe", color: "#7c3aed" },
  success: { fillcolor: "#dcfce7", color: "#16a34a" },
  partial_success: { fillcolor: "#fef9c3", color: "#ca8a04" },
  retry: { fillcolor: "#ffedd5", color: "#ea580c" },
  fail: { fillcolor: "#fee2e2", color: "#dc2626" },
  skipped: GREY,
  cancelled: GREY,
  interrupted: GREY,
};

type Status = keyof typeof COLOURS;

/** A node that many items come to takes the first of these colours that any of them has. */
const URGENCY: readonly Status[] = [
  "running",
  "paused",
  "interrupted",
  "fail",
  "retry",
  "partial_success",
  "success",
  "skipped",
  "cancelled",
];

const FAINT = { color: "#cbd5e1", fontcolor: "#64748b" };

/** As much of a run as a drawing shows. A `RunReport` is one. */
export interface DrawnRun {
  readonly path: readonly string[];
  readonly stages: readonly {
    readonly node: string;
    readonly status: Status;
    readonly item?: string;
    /** Set where a parallel node lands a branch, which says nothing of how the node itself stands. */
    readonly landing?: unknown;
    readonly route?: { readonly to: string; readonly edge?: number };
  }[];
}

/** The attributes that show what a run did with each node and edge. */
export class RunMarks {
  readonly #visits = new Map<string, number>();
  /** By node, and then by item. */
  readonly #latest = new Map<string, Map<string | undefined, Status>>();
  readonly #taken = new Set<string>();

  constructor({ path, stages }: DrawnRun, { nodes, edges }: Pipeline) {
    for (const id of path) this.#visits.set(id, (this.#visits.get(id) ?? 0) + 1);
    for (const { node, status, route, item, landing } of stages) {
      if (landing) continue;
      this.#latest.set(node, (this.#latest.get(node) ?? new Map()).set(item, status));
      if (!route) continue;
      // The run may be drawn on a file that has been edited since.
      const numbered = edges[route.edge ?? -1];
      const sameEnds = nodes.get(node)?.edges.filter(({ to }) => to === route.to) ?? [];
      const edge = sameEnds.find((candidate) => candidate === numbered) ?? sameEnds[0];
      this.#taken.add(JSON.stringify([node, route.to, edge?.index]));
    }
    for (const { from, to, index } of edges) {
      const isBranch = nodes.get(from)?.type === "parallel" && this.#visits.has(from) && this.#visits.has(to);
      if (isBranch) this.#taken.add(JSON.stringify([from, to, index]));
    }
  }

  /** The latest outcome is written too, so that colour is not the only sign of it. */
  node(id: string, label: string): DrawingAttributes {
    const latest = [...(this.#latest.get(id)?.values() ?? [])];
    const statuses = URGENCY.filter((candidate) => latest.includes(candidate));
    const [status] = statuses;
    const visits = this.#visits.get(id) ?? 0;
    if (!status && visits === 0) return { ...FAINT, fillcolor: "white", class: "unvisited" };
    const tally = statuses.map((kind) => `${latest.filter((other) => other === kind).length} ${kind}`).join(", ");
    const note = latest.length > 1 ? tally : [status, visits > 1 && `×${visits}`].filter(Boolean).join(" ");
    return {
      ...(status ? COLOURS[status] : GREY),
      style: "filled",
      fontcolor: "black",
      penwidth: "2",
      class: status ?? "visited",
      label: note ? `${label}\n${note}` : label,
    };
  }

  /** A jump to a retry target has no index. */
  edge(from: string, to: string, index?: number): DrawingAttributes {
    const isTaken = this.#taken.has(JSON.stringify([from, to, index]));
    return isTaken ? { color: "#0f172a", penwidth: "2", class: "taken" } : FAINT;
  }
}

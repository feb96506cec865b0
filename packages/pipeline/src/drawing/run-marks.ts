/** How far a run has got with a node. */
export type NodeState = "running" | "waiting" | "success" | "partial_success" | "skipped" | "retry" | "fail";

/** What a run has done, to be shown on its pipeline. What is not listed is drawn faintly. */
export interface RunMarks {
  readonly nodes: readonly { readonly id: string; readonly state: NodeState; readonly visits?: number }[];
  /** The edges that were taken. */
  readonly edges: readonly { readonly from: string; readonly to: string }[];
}

/** Each state also has a word, so that colour is not the only sign of it. */
export const STATE_STYLES: Readonly<Record<NodeState, { word: string; fillcolor: string; color: string }>> = {
  running: { word: "running", fillcolor: "#dbeafe", color: "#2563eb" },
  waiting: { word: "waiting", fillcolor: "#ede9fe", color: "#7c3aed" },
  success: { word: "success", fillcolor: "#dcfce7", color: "#16a34a" },
  partial_success: { word: "partial", fillcolor: "#fef9c3", color: "#ca8a04" },
  skipped: { word: "skipped", fillcolor: "#f1f5f9", color: "#64748b" },
  retry: { word: "retry", fillcolor: "#ffedd5", color: "#ea580c" },
  fail: { word: "failed", fillcolor: "#fee2e2", color: "#dc2626" },
};

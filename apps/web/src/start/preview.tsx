import type { Validation } from "@attractor/server";
import { Workflow } from "lucide-react";
import { useMemo } from "react";
import { GraphView } from "../graph/graph-view.js";
import { readDrawing } from "../graph/read-drawing.js";
import { Empty } from "../ui/notice.js";

interface Props {
  readonly validation?: Validation;
  readonly onSelect: (node: string) => void;
}

/** The pipeline's drawing, with the nodes that have something wrong marked. */
export function Preview({ validation, onSelect }: Props) {
  const svg = validation?.svg;
  const drawing = useMemo(() => svg && readDrawing(svg), [svg]);
  if (!validation) return <Empty icon={Workflow}>The pipeline is drawn here as you type.</Empty>;
  if (!drawing)
    return <Empty icon={Workflow}>{validation.drawingProblem ?? "It cannot be drawn until it can be read."}</Empty>;

  function markOf(node: string) {
    const own = validation?.diagnostics.filter(({ nodeId }) => nodeId === node) ?? [];
    const worst = own.find(({ severity }) => severity === "error") ?? own[0];
    return worst && { status: worst.severity };
  }

  return <GraphView {...{ drawing, markOf, onSelect }} />;
}

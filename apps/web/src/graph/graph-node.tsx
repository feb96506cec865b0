import { memo } from "react";
import { counted } from "../text/figures.js";
import { STATUSES, type Status } from "../ui/statuses.js";
import type { Figure } from "./drawing.js";
import { FigureParts } from "./figure-parts.js";

interface Props {
  readonly figure: Figure;
  readonly status?: Status;
  readonly visits?: number;
  readonly isSelected: boolean;
  /** One node of a graph is in the tab order, and the arrow keys lead to the rest. */
  readonly isTabStop: boolean;
}

const RING_GAP = 5;

export const GraphNode = memo(function GraphNode({ figure, status, visits = 0, isSelected, isTabStop }: Props) {
  const { x, y, width, height } = figure.box;
  const look = status && STATUSES[status];
  const name = [figure.id, look?.label, visits > 1 && counted(visits, "visit")].filter(Boolean).join(", ");
  return (
    // biome-ignore lint/a11y/useSemanticElements: SVG has no button element.
    <g
      role="button"
      className="graph-node"
      aria-label={name}
      aria-pressed={isSelected}
      tabIndex={isTabStop ? 0 : -1}
      data-node={figure.id}
      data-status={status}
      data-tone={look?.tone}
    >
      <rect
        className="graph-ring"
        {...{ x: x - RING_GAP, y: y - RING_GAP, width: width + 2 * RING_GAP, height: height + 2 * RING_GAP, rx: 9 }}
      />
      <FigureParts figure={figure} />
      {look && (
        <g className="graph-badge" transform={`translate(${x + width - 2} ${y + 2})`}>
          <circle r={8} />
          <g className={status === "running" ? "spin" : undefined}>
            <circle r={6} className="graph-pivot" />
            <look.Icon x={-5} y={-5} size={10} strokeWidth={3.5} />
          </g>
          {visits > 1 && <text x={11} y={3.5}>{`×${visits}`}</text>}
        </g>
      )}
    </g>
  );
});

import { memo } from "react";
import type { Figure } from "./drawing.js";

/** A figure's outlines and text. The group around it gives the colours. */
export const FigureParts = memo(function FigureParts({ figure }: { figure: Figure }) {
  return (
    <>
      {figure.strokes.map(({ path, isFilled, isDashed }) => (
        <path key={path} d={path} className={isFilled ? "filled" : "line"} strokeDasharray={isDashed ? 4 : undefined} />
      ))}
      {figure.labels.map(({ text, x, y, size, anchor }) => (
        <text key={`${x} ${y}`} x={x} y={y} fontSize={size} textAnchor={anchor}>
          {text}
        </text>
      ))}
    </>
  );
});

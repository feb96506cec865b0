import type { Box, Figure, Point } from "./drawing.js";

const CORNER_RADIUS = 6;

export function boxAround(points: readonly Point[]): Box {
  let [left, top] = points[0] ?? [0, 0];
  let [right, bottom] = [left, top];
  for (const [x, y] of points) {
    [left, right] = [Math.min(left, x), Math.max(right, x)];
    [top, bottom] = [Math.min(top, y), Math.max(bottom, y)];
  }
  return { x: left, y: top, width: right - left, height: bottom - top };
}

export function ellipsePath({ x, y, width, height }: Box): string {
  const half = `a${width / 2},${height / 2} 0 1 0`;
  return `M${x},${y + height / 2} ${half} ${width},0 ${half} ${-width},0Z`;
}

/** A closed outline with its corners rounded, but for those of something as small as an arrowhead. */
export function polygonPath(closed: readonly Point[]): string {
  const corners = closed.slice(0, -1);
  if (corners.length <= 3) return `M${corners.join(" ")}Z`;
  const curves = corners.map((corner, index) => {
    const [before = corner, after = corner] = [corners.at(index - 1), corners[(index + 1) % corners.length]];
    return `${towards(corner, before)}Q${corner} ${towards(corner, after)}`;
  });
  return `M${curves.join("L")}Z`;
}

function towards([x, y]: Point, [toX, toY]: Point): Point {
  const share = Math.min(0.25, CORNER_RADIUS / Math.hypot(toX - x, toY - y));
  return [x + (toX - x) * share, y + (toY - y) * share];
}

/** The corner of a polygon, or the middle of a side, that is nearest to the top right of its box. */
export function shoulderOf(corners: readonly Point[], { x, y, width, height }: Box): Point {
  const middles = corners.slice(1).map((corner, index) => centreOf(boxAround([corner, corners[index] ?? corner])));
  const distance = ([atX, atY]: Point): number => Math.hypot((x + width - atX) / width, (atY - y) / height);
  const onEllipse: Point = [x + 0.85 * width, y + 0.15 * height];
  return [...corners, ...middles].sort((a, b) => distance(a) - distance(b))[0] ?? onEllipse;
}

export function centreOf({ x, y, width, height }: Box): Point {
  return [x + width / 2, y + height / 2];
}

/** The nearest figure in a direction, where straying to the side counts double. */
export function neighbour(figures: readonly Figure[], from: Figure, [right, down]: Point): Figure | undefined {
  const [x, y] = centreOf(from.box);
  const candidates = figures.flatMap((figure) => {
    const [toX, toY] = centreOf(figure.box);
    const ahead = (toX - x) * right + (toY - y) * down;
    const aside = Math.abs((toX - x) * down + (toY - y) * right);
    return ahead > 1 ? [{ figure, distance: ahead + 2 * aside }] : [];
  });
  return candidates.sort((a, b) => a.distance - b.distance)[0]?.figure;
}

export type Point = readonly [x: number, y: number];

export interface Box {
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
}

/** An outline, as path data. */
export interface Stroke {
  readonly path: string;
  readonly isFilled: boolean;
  readonly isDashed: boolean;
}

export interface Label {
  readonly text: string;
  readonly x: number;
  readonly y: number;
  readonly size: number;
  readonly anchor: "start" | "middle" | "end";
}

/** A node, an edge or a cluster. */
export interface Figure {
  readonly id: string;
  readonly strokes: readonly Stroke[];
  readonly labels: readonly Label[];
  readonly box: Box;
  /** Where on its outline a badge goes. */
  readonly shoulder: Point;
}

/** A laid-out pipeline as geometry and text alone. Having no markup, it can hold no link, script or style. */
export interface Drawing {
  readonly box: Box;
  /** Each has its node's name as its id. */
  readonly nodes: readonly Figure[];
  readonly edges: readonly Figure[];
  readonly clusters: readonly Figure[];
}

import { useResource } from "../api/use-resource.js";
import type { RunFold } from "../folds/run-fold.js";
import { GraphView } from "../graph/graph-view.js";
import { readDrawing } from "../graph/read-drawing.js";
import { Pending } from "../ui/notice.js";

interface Props {
  /** Names the SVG, which is fetched once. What the run does is drawn on it here, so its layout never shifts. */
  readonly source: string;
  readonly loadSvg: (signal: AbortSignal) => Promise<string>;
  readonly fold?: RunFold;
  readonly selected?: string;
  readonly onSelect: (node: string) => void;
}

export function RunGraph({ source, loadSvg, fold, selected, onSelect }: Props) {
  const { value: drawing, error } = useResource(source, (signal) => loadSvg(signal).then(readDrawing));
  if (!drawing) return <Pending what="the graph" error={error} />;
  // In parallel branches, the attempt that is still at work need not be the node's latest.
  const active = new Map(fold?.active.map((attempt) => [attempt.node, attempt]));

  function markOf(node: string) {
    const record = fold?.nodes.get(node);
    const attempt = active.get(node) ?? record?.attempts.at(-1);
    return attempt && { status: attempt.status, visits: record?.visits };
  }

  return <GraphView {...{ drawing, markOf, selected, onSelect }} takenEdges={fold?.takenEdges} />;
}

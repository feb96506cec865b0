import type { RunDetail } from "@attractor/server";
import type { RunFold } from "../folds/run-fold.js";
import type { RunRoute } from "../navigation/route.js";
import { amend } from "../navigation/use-route.js";
import { Tabs } from "../ui/tabs.js";
import { Changes } from "./changes.js";
import { Costs } from "./costs.js";
import { Decisions } from "./decisions.js";
import type { Selection } from "./selection.js";
import { Timeline } from "./timeline.js";

interface Props {
  readonly run: RunDetail;
  readonly fold: RunFold;
  readonly route: RunRoute;
  readonly selection?: Selection;
  readonly onSelect: (stage: Pick<RunRoute, "stage" | "attempt">) => void;
}

/** The run as a whole: when things happened, why, and what they cost and changed. */
export function RunViews({ run, fold, route, selection, onSelect }: Props) {
  const attempts = { selected: selection?.attempt?.serial, onSelect: (attempt: number) => onSelect({ attempt }) };
  const nodes = { selected: selection?.node, onSelect: (stage: string) => onSelect({ stage }) };
  const isLive = run.status === "running";
  const views = [
    { id: "timeline", label: "Timeline", follows: isLive, view: <Timeline fold={fold} {...attempts} /> },
    { id: "edges", label: "Edges", follows: isLive, view: <Decisions decisions={fold.decisions} {...attempts} /> },
    { id: "cost", label: "Cost", view: <Costs fold={fold} spendByModel={run.spendByModel} {...nodes} /> },
    {
      id: "changes",
      label: "All changes",
      view: (
        <Changes runId={run.id} version={`${fold.attempts.size} ${run.status}`} whenEmpty="No file has been changed." />
      ),
    },
  ];
  return (
    <section className="card run-views" aria-label="The whole run">
      <Tabs
        label="Views of the run"
        selected={route.view}
        onSelect={(view) => amend({ ...route, view })}
        tabs={views}
      />
    </section>
  );
}

import type { RunDetail } from "@attractor/server";
import type { DashboardFold } from "../folds/dashboard-fold.js";
import type { RunRoute } from "../navigation/route.js";
import { replaceRoute } from "../navigation/route.js";
import { Changes } from "../stage/changes.js";
import type { Selection } from "../stage/selection.js";
import { Timeline } from "../stage/timeline.js";
import { Tabs } from "../ui/tabs.js";
import { Costs } from "./costs.js";
import { Decisions } from "./decisions.js";

interface Props {
  readonly run: RunDetail;
  readonly fold: DashboardFold;
  readonly route: RunRoute;
  readonly selection?: Selection;
  readonly onSelect: (stage: Pick<RunRoute, "stage" | "attempt">) => void;
}

/** The run as a whole: when things happened, why, and what they cost and changed. */
export function RunTabs({ run, fold, route, selection, onSelect }: Props) {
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
        onSelect={(view) => replaceRoute({ ...route, view })}
        tabs={views}
      />
    </section>
  );
}

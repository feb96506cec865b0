import { shownStatus } from "@attractor/pipeline/internal/fold";
import type { RunDetail } from "@attractor/server";
import { useRef } from "react";
import { api } from "../api/endpoints.js";
import { isTransient, RequestError } from "../api/request.js";
import type { DashboardFold } from "../folds/dashboard-fold.js";
import { ItemsCard } from "../items/items-card.js";
import type { RunRoute } from "../navigation/route.js";
import { replaceRoute, useTitle } from "../navigation/route.js";
import { selectionOf } from "../stage/selection.js";
import { StagePanel } from "../stage/stage-panel.js";
import { NotFound } from "../ui/not-found.js";
import { ErrorNotice, Pending } from "../ui/notice.js";
import { STATUSES } from "../ui/status.js";
import { PlanCard } from "./plan-card.js";
import { QuestionCard } from "./question-card.js";
import { RunActions } from "./run-actions.js";
import { RunGraph } from "./run-graph.js";
import { RunHeader } from "./run-header.js";
import { StopNotice, Warnings } from "./run-notices.js";
import { RunTabs } from "./run-tabs.js";
import { useRun } from "./use-run.js";
import "./run.css";

export function RunPage({ route }: { route: RunRoute }) {
  const { run, fold, error, refresh } = useRun(route.id);
  if (error instanceof RequestError && error.status === 404) return <NotFound reason={error.message} />;
  if (!run || !fold) return <Pending what="the run" error={error} />;
  return (
    <div className="stack">
      {!isTransient(error) && <ErrorNotice error={error} />}
      <LoadedRun {...{ run, fold, route, refresh }} />
    </div>
  );
}

interface Props {
  readonly run: RunDetail;
  readonly fold: DashboardFold;
  readonly route: RunRoute;
  readonly refresh: () => void;
}

function LoadedRun({ run, fold, route, refresh }: Props) {
  const { id: runId, questions } = run;
  const status = shownStatus(run.status, questions.length);
  const selection = selectionOf(fold, route, run.failedNode);
  const panel = useRef<HTMLDivElement>(null);
  useTitle(`${run.name || "Run"}: ${STATUSES[status].label}`);

  function onSelect({ stage, attempt }: Pick<RunRoute, "stage" | "attempt">): void {
    replaceRoute({ ...route, stage, attempt });
    // On a narrow screen the panel is under the graph, where a change would go unseen.
    if (panel.current && getComputedStyle(panel.current).position !== "sticky") {
      panel.current.scrollIntoView({ block: "nearest" });
    }
  }

  return (
    <>
      <RunHeader run={run} fold={fold} status={status}>
        <RunActions
          run={run}
          fold={fold}
          selected={selection?.attempt}
          item={fold.itemOf(route.item ?? "")}
          onChange={refresh}
        />
      </RunHeader>
      {questions.map((question) => (
        <QuestionCard key={question.id} runId={runId} question={question} onAnswer={refresh} />
      ))}
      <StopNotice run={run} />
      <Warnings run={run} warnings={fold.warnings} />
      <div className="run-layout">
        <div className="stack">
          <ItemsCard
            {...{ fold, route }}
            selected={selection?.attempt?.serial}
            onSelect={(attempt) => onSelect({ attempt })}
          />
          <div className="run-graphs">
            {run.plan && <PlanCard plan={run.plan} fold={fold} />}
            <section className="card" aria-label="Graph">
              {run.plan && (
                <div className="card-heading">
                  <h2>Around the plan</h2>
                </div>
              )}
              <RunGraph
                source={runId}
                loadSvg={(signal) => api.graph(runId, signal)}
                fold={fold}
                selected={selection?.node}
                onSelect={(stage) => onSelect({ stage })}
              />
            </section>
          </div>
        </div>
        <div ref={panel} className="run-stage">
          <StagePanel {...{ runId, fold, route, selection }} />
        </div>
        <RunTabs {...{ run, fold, route, selection, onSelect }} />
      </div>
    </>
  );
}

import "./runs.css";
import { shownStatus } from "@attractor/pipeline/internal/fold";
import type { ListRequest, RunRow } from "@attractor/server";
import { ChevronLeft, ChevronRight, Plus, Workflow } from "lucide-react";
import { api } from "../api/endpoints.js";
import { useLiveQuery } from "../api/query.js";
import { isTransient } from "../api/request.js";
import { linkTo, useTitle } from "../navigation/route.js";
import { dollars, spend } from "../ui/format.js";
import { Empty, ErrorNotice, Pending } from "../ui/notice.js";
import { STATUSES, StatusBadge } from "../ui/status.js";
import { Time } from "../ui/time.js";

const PAGE_SIZE = 25;
const POLL_MS = 1500;
const FILTERS = ["waiting", "running", "queued", "paused", "interrupted", "fail", "cancelled", "success"] as const;

export function RunsPage({ filter, number = 1 }: { filter?: string; number?: number }) {
  const status = FILTERS.find((known) => known === filter);
  const query = { ...(status === "waiting" ? { waiting: true } : { status }), offset: (number - 1) * PAGE_SIZE };
  const { data, error } = useRuns({ ...query, limit: PAGE_SIZE });
  // However old a run is, it is counted here while it waits.
  const waiting = useRuns({ waiting: true }).data;
  const waitingCount = waiting?.runs.length ? `${waiting.runs.length}${waiting.hasMore ? "+" : ""}` : undefined;
  useTitle(waitingCount ? `(${waitingCount}) Runs` : "Runs");

  return (
    <div className="stack">
      <div className="row spread">
        <h1>Runs</h1>
        <a className="button" data-kind="primary" href={linkTo({ page: "start" })}>
          <Plus size={15} /> New run
        </a>
      </div>
      {data && !isTransient(error) && <ErrorNotice error={error} />}
      <div className="card">
        <nav className="tabs" aria-label="Filter by status">
          {[undefined, ...FILTERS].map((each) => (
            <a
              key={each ?? "all"}
              href={linkTo({ page: "runs", filter: each })}
              aria-current={each === status && "page"}
            >
              {each ? STATUSES[each].label : "All"}
              {each === "waiting" && waitingCount && (
                <span className="chip" data-tone="warning">
                  {waitingCount}
                </span>
              )}
            </a>
          ))}
        </nav>
        {!data && <Pending what="runs" error={error} />}
        {data?.runs.length === 0 && <NoRuns isNarrowed={status !== undefined || number > 1} />}
        {data && data.runs.length > 0 && <RunList runs={data.runs} />}
      </div>
      {(number > 1 || data?.hasMore) && (
        <nav className="pager" aria-label="Pages of runs">
          {number > 1 && (
            <a className="button" rel="prev" href={linkTo({ page: "runs", filter: status, number: number - 1 })}>
              <ChevronLeft size={15} /> Newer
            </a>
          )}
          <span className="muted">Page {number}</span>
          {data?.hasMore && (
            <a className="button" rel="next" href={linkTo({ page: "runs", filter: status, number: number + 1 })}>
              Older <ChevronRight size={15} />
            </a>
          )}
        </nav>
      )}
    </div>
  );
}

function NoRuns({ isNarrowed }: { isNarrowed: boolean }) {
  if (isNarrowed) return <Empty>There are no such runs.</Empty>;
  return (
    <Empty icon={Workflow} title="No runs yet">
      <p>
        <a href={linkTo({ page: "start" })}>Start one here</a>, or with <code>attractor run</code> in a terminal. Either
        way, it appears on this page.
      </p>
    </Empty>
  );
}

function useRuns(query: ListRequest) {
  return useLiveQuery({
    queryKey: ["runs", query],
    queryFn: ({ signal }) => api.runs(query, signal),
    refetchInterval: POLL_MS,
  });
}

function RunList({ runs }: { runs: readonly RunRow[] }) {
  return (
    <ol className="bare-list run-list" aria-label="Runs">
      {runs.map((run) => (
        <Row key={run.id} run={run} />
      ))}
    </ol>
  );
}

function Row({ run }: { run: RunRow }) {
  const status = shownStatus(run.status, run.openQuestions);
  const reason = status === "fail" || status === "paused" ? run.reason : undefined;
  return (
    <li data-tone={status === "waiting" ? "warning" : undefined}>
      <a className="run-row" href={linkTo({ page: "run", id: run.id })}>
        <span className="run-row-name">
          <span className="clipped">
            <strong>{run.name || "Run"}</strong> {run.goal}
          </span>
          <span className="clipped muted">
            <code>{run.id}</code> {run.simulate && "· Simulated"} {reason && `· ${reason}`}
          </span>
        </span>
        <span className="run-row-status">
          <StatusBadge status={status} />
        </span>
        <span className="figure" title={spend(run)}>
          {dollars(run.costUsd)}
          {run.unpricedTokens > 0 && "+"}
        </span>
        <Time at={run.startedAt} />
      </a>
    </li>
  );
}

import { ChevronLeft, ChevronRight, Plus, Workflow } from "lucide-react";
import { api } from "../api/endpoints.js";
import { isTransient } from "../api/request.js";
import { useResource } from "../api/use-resource.js";
import { linkTo } from "../navigation/route.js";
import { useTitle } from "../navigation/use-route.js";
import { Empty, ErrorNotice, Pending } from "../ui/notice.js";
import { STATUSES } from "../ui/statuses.js";
import { RunList } from "./run-list.js";
import "./runs.css";

const PAGE_SIZE = 25;
const POLL_MS = 1500;
const FILTERS = ["waiting", "running", "queued", "paused", "interrupted", "fail", "cancelled", "success"] as const;

export function RunsPage({ filter, number = 1 }: { filter?: string; number?: number }) {
  const status = FILTERS.find((known) => known === filter);
  const pollMs = (): number => POLL_MS;
  const query = { ...(status === "waiting" ? { waiting: true } : { status }), offset: (number - 1) * PAGE_SIZE };
  const { value, error } = useResource(
    `${status} ${number}`,
    (signal) => api.runs({ ...query, limit: PAGE_SIZE }, signal),
    { pollMs },
  );
  // However old a run is, it is counted here while it waits.
  const waiting = useResource("waiting", (signal) => api.runs({ waiting: true }, signal), { pollMs }).value;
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
      {value && !isTransient(error) && <ErrorNotice error={error} />}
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
                <span className="chip" data-tone="heed">
                  {waitingCount}
                </span>
              )}
            </a>
          ))}
        </nav>
        {!value && <Pending what="runs" error={error} />}
        {value?.runs.length === 0 && <NoRuns isNarrowed={status !== undefined || number > 1} />}
        {value && value.runs.length > 0 && <RunList runs={value.runs} />}
      </div>
      {(number > 1 || value?.hasMore) && (
        <nav className="pager" aria-label="Pages of runs">
          {number > 1 && (
            <a className="button" rel="prev" href={linkTo({ page: "runs", filter: status, number: number - 1 })}>
              <ChevronLeft size={15} /> Newer
            </a>
          )}
          <span className="muted">Page {number}</span>
          {value?.hasMore && (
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

import type { RunRow } from "@attractor/server";
import { linkTo } from "../navigation/route.js";
import { standingOf } from "../run/run-standing.js";
import { dollars, spend } from "../text/figures.js";
import { StatusBadge } from "../ui/status-badge.js";
import { Time } from "../ui/time.js";

export function RunList({ runs }: { runs: readonly RunRow[] }) {
  return (
    <ol className="bare-list run-list" aria-label="Runs">
      {runs.map((run) => (
        <Row key={run.id} run={run} />
      ))}
    </ol>
  );
}

function Row({ run }: { run: RunRow }) {
  const standing = standingOf(run.status, run.openQuestions);
  const reason = standing === "fail" || standing === "paused" ? run.reason : undefined;
  return (
    <li data-tone={standing === "waiting" ? "heed" : undefined}>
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
          <StatusBadge status={standing} />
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

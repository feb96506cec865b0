import { LocateFixed } from "lucide-react";
import { type Attempt, attemptName, isActive } from "../folds/attempt.js";
import type { RunFold } from "../folds/run-fold.js";
import type { RunRoute } from "../navigation/route.js";
import { amend } from "../navigation/use-route.js";
import type { Selection } from "../run/selection.js";
import { dollars, duration } from "../text/figures.js";
import { Button } from "../ui/button.js";
import { Empty } from "../ui/notice.js";
import { StatusBadge } from "../ui/status-badge.js";
import { STATUSES } from "../ui/statuses.js";
import { useNow } from "../ui/use-now.js";
import { AttemptTabs } from "./attempt-tabs.js";
import "./stage.css";

interface Props {
  readonly runId: string;
  readonly fold: RunFold;
  readonly route: RunRoute;
  readonly selection?: Selection;
}

export function StagePanel({ runId, fold, route, selection }: Props) {
  const { node, attempt } = selection ?? {};
  const attempts = fold.nodes.get(node ?? "")?.attempts ?? [];
  const isPinned = route.stage !== undefined || route.attempt !== undefined;
  const show = (serial?: number): void => amend({ ...route, stage: undefined, attempt: serial });
  return (
    <section className="card stage" aria-label="Stage">
      <div className="stage-heading">
        <div className="row">
          <h2>{node ?? "Stage"}</h2>
          {attempt && <StatusBadge status={attempt.status} />}
          <div className="row stage-tools">
            {attempts.length > 1 && (
              <select
                className="control"
                aria-label="Attempt"
                value={attempt?.serial}
                onChange={({ target }) => show(Number(target.value))}
              >
                {attempts.map((other) => (
                  <option key={other.serial} value={other.serial}>
                    {attemptName(other)}: {STATUSES[other.status].label.toLowerCase()}
                  </option>
                ))}
              </select>
            )}
            {isPinned && fold.active.length > 0 && (
              <Button kind="quiet" icon={LocateFixed} onClick={() => show()}>
                Follow the run
              </Button>
            )}
          </div>
        </div>
        {attempt && <Figures attempt={attempt} fold={fold} />}
      </div>
      {attempt ? (
        <AttemptTabs key={attempt.serial} {...{ runId, fold, route, attempt }} />
      ) : (
        <Empty>{node === undefined ? "No stage has begun." : "The run has not come to this stage."}</Empty>
      )}
    </section>
  );
}

function Figures({ attempt: { status, from, to, costUsd, model }, fold }: { attempt: Attempt; fold: RunFold }) {
  const now = useNow(isActive(status) ? 500 : undefined);
  const figures = [duration((to ?? fold.elapsed(now)) - from), costUsd > 0 && dollars(costUsd), model];
  return <p className="muted stage-figures">{figures.filter(Boolean).join(" · ")}</p>;
}

import { attemptName, isActive } from "../folds/attempt.js";
import type { RunFold } from "../folds/run-fold.js";
import { type TimelineRow, timelineRows } from "../folds/timeline-rows.js";
import { dollars, duration } from "../text/figures.js";
import { LongList } from "../ui/long-list.js";
import { Empty } from "../ui/notice.js";
import { StatusMark } from "../ui/status-badge.js";
import { STATUSES } from "../ui/statuses.js";
import { useNow } from "../ui/use-now.js";
import "./timeline.css";

interface Props {
  readonly fold: RunFold;
  readonly selected?: number;
  readonly onSelect: (serial: number) => void;
}

/** Each attempt as a bar on the run's clock. Branches are set in, each on a rail of its own, and their bars overlap in time. */
export function Timeline({ fold, selected, onSelect }: Props) {
  const total = fold.elapsed(useNow(fold.active.length > 0 ? 500 : undefined));
  const rows = timelineRows(fold.main);
  if (rows.length === 0) return <Empty>No stage has begun.</Empty>;
  return (
    <LongList items={rows} className="timeline">
      {(row, index) => (
        <Row
          key={row.attempt.serial}
          {...{ row, total, onSelect }}
          next={rows[index + 1]}
          isSelected={row.attempt.serial === selected}
        />
      )}
    </LongList>
  );
}

interface RowProps extends Pick<Props, "onSelect"> {
  readonly row: TimelineRow;
  readonly next?: TimelineRow;
  readonly total: number;
  readonly isSelected: boolean;
}

function Row({ row: { attempt, branches, beginsBranch }, next, total, isSelected, onSelect }: RowProps) {
  const { serial, status, from, to = total, costUsd } = attempt;
  const share = (ms: number): string => `${(100 * ms) / Math.max(total, 1)}%`;
  const branch = branches.at(-1);
  return (
    <li>
      <button type="button" className="pick timeline-row" aria-pressed={isSelected} onClick={() => onSelect(serial)}>
        <span className="timeline-name">
          {branches.map(({ name }, depth) => (
            <span
              // biome-ignore lint/suspicious/noArrayIndexKey: a rail is known by its depth.
              key={depth}
              className="timeline-rail"
              title={`Branch ${name}`}
              data-ends={depth >= (next?.branches.length ?? 0)}
              data-begins={beginsBranch && depth === branches.length - 1}
            />
          ))}
          <StatusMark status={status} />
          <span className="clipped">{attemptName(attempt)}</span>
          {branch && <span className="unseen">, in branch {branch.name}</span>}
        </span>
        <span className="track">
          <span
            className="bar"
            data-tone={STATUSES[status].tone}
            data-spans={attempt.branches.length > 0}
            data-active={isActive(status)}
            style={{ left: `min(${share(from)}, 100% - 4px)`, width: share(to - from) }}
          />
        </span>
        <span className="figure muted">{duration(to - from)}</span>
        <span className="figure muted timeline-cost">{costUsd > 0 && dollars(costUsd)}</span>
      </button>
    </li>
  );
}

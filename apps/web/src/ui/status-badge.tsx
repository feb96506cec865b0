import { STATUSES, type Status } from "./statuses.js";
import "./status-badge.css";

export function StatusBadge({ status, label }: { status: Status; label?: string }) {
  const look = STATUSES[status];
  return (
    <span className="status-badge" data-tone={look.tone}>
      <look.Icon size={13} strokeWidth={2.5} className={status === "running" ? "spin" : undefined} />
      {label ?? look.label}
    </span>
  );
}

/** The mark alone, for where there is no room for the word. */
export function StatusMark({ status }: { status: Status }) {
  const { label, tone, Icon } = STATUSES[status];
  return (
    <span className="status-mark" data-tone={tone} role="img" aria-label={label} title={label}>
      <Icon size={14} strokeWidth={2.5} className={status === "running" ? "spin" : undefined} />
    </span>
  );
}

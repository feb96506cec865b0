import "./status.css";
import type { ItemStatus, RunStatus, Severity, StageReport } from "@attractor/pipeline";
import {
  Bell,
  Check,
  ChevronsRight,
  Clock,
  Contrast,
  Info,
  LoaderCircle,
  type LucideIcon,
  Minus,
  Pause,
  RotateCw,
  TriangleAlert,
  Unplug,
  X,
} from "lucide-react";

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

export type Tone = "good" | "bad" | "busy" | "warning" | "plain";

/** Where a run, a stage or a pipeline's node stands. */
export type Status = RunStatus | StageReport["status"] | ItemStatus | "waiting" | Severity;

/** Each has a word and a mark of its own, so that colour is never the only sign. */
export const STATUSES: Record<Status, { readonly label: string; readonly tone: Tone; readonly Icon: LucideIcon }> = {
  queued: { label: "Queued", tone: "plain", Icon: Clock },
  pending: { label: "Pending", tone: "plain", Icon: Clock },
  running: { label: "Running", tone: "busy", Icon: LoaderCircle },
  waiting: { label: "Needs you", tone: "warning", Icon: Bell },
  paused: { label: "Paused", tone: "warning", Icon: Pause },
  success: { label: "Succeeded", tone: "good", Icon: Check },
  partial_success: { label: "Partly succeeded", tone: "warning", Icon: Contrast },
  skipped: { label: "Skipped", tone: "plain", Icon: ChevronsRight },
  retry: { label: "Asked to retry", tone: "warning", Icon: RotateCw },
  fail: { label: "Failed", tone: "bad", Icon: X },
  cancelled: { label: "Cancelled", tone: "plain", Icon: Minus },
  interrupted: { label: "Interrupted", tone: "plain", Icon: Unplug },
  error: { label: "Error", tone: "bad", Icon: X },
  warning: { label: "Warning", tone: "warning", Icon: TriangleAlert },
  info: { label: "Note", tone: "plain", Icon: Info },
};

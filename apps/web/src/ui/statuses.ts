import type { RunStatus, Severity } from "@attractor/pipeline";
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
import type { AttemptStatus } from "../folds/attempt.js";

export type Tone = "good" | "bad" | "busy" | "heed" | "plain";

/** Where a run, a stage or a pipeline's node stands. */
export type Status = RunStatus | AttemptStatus | Severity;

/** Each has a word and a mark of its own, so that colour is never the only sign. */
export const STATUSES: Record<Status, { readonly label: string; readonly tone: Tone; readonly Icon: LucideIcon }> = {
  queued: { label: "Queued", tone: "plain", Icon: Clock },
  running: { label: "Running", tone: "busy", Icon: LoaderCircle },
  waiting: { label: "Needs you", tone: "heed", Icon: Bell },
  paused: { label: "Paused", tone: "heed", Icon: Pause },
  success: { label: "Succeeded", tone: "good", Icon: Check },
  partial_success: { label: "Partly succeeded", tone: "heed", Icon: Contrast },
  skipped: { label: "Skipped", tone: "plain", Icon: ChevronsRight },
  retry: { label: "Asked to retry", tone: "heed", Icon: RotateCw },
  fail: { label: "Failed", tone: "bad", Icon: X },
  cancelled: { label: "Cancelled", tone: "plain", Icon: Minus },
  interrupted: { label: "Interrupted", tone: "plain", Icon: Unplug },
  error: { label: "Error", tone: "bad", Icon: X },
  warning: { label: "Warning", tone: "heed", Icon: TriangleAlert },
  info: { label: "Note", tone: "plain", Icon: Info },
};

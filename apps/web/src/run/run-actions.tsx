import type { ItemReport } from "@attractor/pipeline";
import type { RunDetail } from "@attractor/server";
import { Check, CircleStop, GitFork, MessageSquare, Play } from "lucide-react";
import { useState } from "react";
import { api } from "../api/endpoints.js";
import type { Attempt, DashboardFold } from "../folds/dashboard-fold.js";
import { Button } from "../ui/button.js";
import { FormDialog } from "../ui/form-dialog.js";
import { restoreFocus } from "../ui/use-action.js";
import { ForkDialog } from "./fork-dialog.js";
import { ResumeDialog } from "./resume-dialog.js";
import { SteerDialog } from "./steer-dialog.js";
import { isFinal, isUnderWay } from "./use-run.js";

interface Props {
  readonly run: RunDetail;
  readonly fold: DashboardFold;
  readonly selected?: Attempt;
  /** The item that is open. */
  readonly item?: ItemReport;
  readonly onChange: () => void;
}

/** What can be done with a run as it stands. A child run stops and goes on only with its parent. */
export function RunActions({ run, fold, selected, item, onChange }: Props) {
  const [open, setOpen] = useState<"steer" | "cancel" | "resume" | "fork">();
  const [hasSteered, setSteered] = useState(false);
  const { id: runId, status } = run;
  const isRoot = run.parentId === undefined;
  const isStopped = isRoot && !isUnderWay(status);

  function show(dialog: typeof open): void {
    setOpen(dialog);
    setSteered(false);
  }

  function onClose(): void {
    setOpen(undefined);
    onChange();
    restoreFocus();
  }

  return (
    <div className="row">
      <span role="status" className="row muted">
        {hasSteered && !isFinal(status) && (
          <>
            <Check size={14} /> Message sent
          </>
        )}
      </span>
      {!isFinal(status) && (
        <Button icon={MessageSquare} onClick={() => show("steer")}>
          Steer
        </Button>
      )}
      {isRoot && !isFinal(status) && status !== "cancelled" && (
        <Button icon={CircleStop} onClick={() => show("cancel")}>
          Cancel
        </Button>
      )}
      {isStopped && fold.attempts.size > 0 && (
        <Button icon={GitFork} onClick={() => show("fork")}>
          Fork
        </Button>
      )}
      {isStopped && !isFinal(status) && (
        <Button icon={Play} kind="primary" onClick={() => show("resume")}>
          Resume
        </Button>
      )}
      {open === "steer" && <SteerDialog {...{ runId, fold, item, onClose }} onSent={() => setSteered(true)} />}
      {open === "resume" && <ResumeDialog {...{ run, onClose }} />}
      {open === "fork" && <ForkDialog {...{ run, fold, selected, onClose }} />}
      {open === "cancel" && (
        <FormDialog
          title="Cancel this run?"
          description="Its stages stop at once. What they have done is kept, and the run can be resumed."
          verb="Cancel the run"
          kind="danger"
          onSubmit={() => api.cancel(runId)}
          onClose={onClose}
        />
      )}
    </div>
  );
}

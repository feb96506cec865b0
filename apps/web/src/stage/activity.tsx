import type { StageDetail } from "@attractor/server";
import { ArrowRight, CornerDownRight, LoaderCircle } from "lucide-react";
import { type Attempt, type DashboardFold, statusOf } from "../folds/dashboard-fold.js";
import { linkTo, navigate } from "../navigation/route.js";
import { Output } from "../text/output.js";
import { revealed } from "../ui/format.js";
import { ErrorNotice, Notice } from "../ui/notice.js";
import { STATUSES } from "../ui/status.js";
import { Timeline } from "./timeline.js";
import { TranscriptView } from "./transcript-view.js";

interface Props {
  readonly attempt: Attempt;
  readonly texts: { readonly data?: StageDetail; readonly error?: Error };
  readonly child?: DashboardFold;
}

/** What an attempt did, how it ended, and where the run went from it. */
export function Activity({ attempt, texts, child }: Props) {
  const { status, transcript, question, autoApproval, journalId: childId, detail, decisions } = attempt;
  const isLive = status === "running";
  const hasOtherView = transcript.entries.length > 0 || question || autoApproval || child;
  const output = hasOtherView ? undefined : (texts.data?.output ?? attempt.output);
  const stderr = texts.data?.outcome?.contextUpdates?.["tool.stderr"];
  const { tone, Icon } = STATUSES[status];
  return (
    <div className="stack padded">
      {!texts.data && <ErrorNotice error={texts.error} />}
      {texts.data?.command && <pre className="output command">{revealed(texts.data.command)}</pre>}
      {transcript.entries.length > 0 && <TranscriptView entries={transcript.entries} isLive={isLive} />}
      {output && <Output text={output} />}
      {typeof stderr === "string" && stderr !== "" && <Output text={stderr} />}
      {question && <p className="prose">{revealed(question.text)}</p>}
      {question?.answer !== undefined && (
        <p className="steering prose">
          {question.answer ? <strong>Answered:</strong> : "Nobody answered in time."} {revealed(question.answer)}
        </p>
      )}
      {autoApproval && (
        <p>
          It took “{autoApproval.answer}” without asking: {autoApproval.verifiedNode} was verified with a confidence of{" "}
          {autoApproval.confidence.toFixed(2)}, and {autoApproval.threshold.toFixed(2)} is enough.
        </p>
      )}
      {childId && child && <ChildRun id={childId} fold={child} />}
      {statusOf(attempt) === "running" && (
        <p className="row muted">
          <LoaderCircle size={14} className="spin" /> At work…
        </p>
      )}
      {detail && (
        <Notice tone={tone} icon={Icon}>
          <p className="prose">{revealed(detail)}</p>
        </Notice>
      )}
      {decisions.map(({ to, explanation }, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: the list only grows.
        <p key={index} className="stage-route">
          <CornerDownRight size={15} />
          <span className="prose">
            On to <strong>{to}</strong>: {explanation}
          </span>
        </p>
      ))}
    </div>
  );
}

function ChildRun({ id, fold }: { id: string; fold: DashboardFold }) {
  return (
    <div className="card">
      <div className="card-heading">
        <h3>Child run</h3>
        <a className="row" href={linkTo({ page: "run", id })}>
          Open the child run <ArrowRight size={14} />
        </a>
      </div>
      <Timeline fold={fold} onSelect={(attempt) => navigate({ page: "run", id, attempt })} />
    </div>
  );
}

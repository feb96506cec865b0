import type { StageDetail } from "@attractor/server";
import { ArrowRight, CornerDownRight, LoaderCircle } from "lucide-react";
import type { Resource } from "../api/use-resource.js";
import { type Attempt, isActive } from "../folds/attempt.js";
import type { RunFold } from "../folds/run-fold.js";
import { linkTo } from "../navigation/route.js";
import { navigate } from "../navigation/use-route.js";
import { Timeline } from "../run/timeline.js";
import { Output } from "../text/output.js";
import { revealed } from "../text/plain.js";
import { ErrorNotice, Notice } from "../ui/notice.js";
import { STATUSES } from "../ui/statuses.js";
import { TranscriptView } from "./transcript-view.js";

interface Props {
  readonly attempt: Attempt;
  readonly texts: Resource<StageDetail>;
  readonly child?: RunFold;
}

/** What an attempt did, how it ended, and where the run went from it. */
export function Activity({ attempt, texts, child }: Props) {
  const { status, transcript, question, autoApproval, childId, detail, decisions } = attempt;
  const isLive = isActive(status);
  const isToldElsewhere = transcript.entries.length > 0 || question || autoApproval || child;
  const output = isToldElsewhere ? undefined : (texts.value?.output ?? attempt.output);
  const stderr = texts.value?.outcome?.contextUpdates?.["tool.stderr"];
  const { tone, Icon } = STATUSES[status];
  return (
    <div className="stack padded">
      {!texts.value && <ErrorNotice error={texts.error} />}
      {texts.value?.command && <pre className="output command">{revealed(texts.value.command)}</pre>}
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
      {status === "running" && (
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

function ChildRun({ id, fold }: { id: string; fold: RunFold }) {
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

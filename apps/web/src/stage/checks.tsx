import { RotateCw, ShieldCheck, ShieldX } from "lucide-react";
import type { Attempt, Check } from "../folds/dashboard-fold.js";
import { Output } from "../text/output.js";
import { counted, dollars, sentence } from "../ui/format.js";
import { LongList } from "../ui/long-list.js";
import { Notice } from "../ui/notice.js";
import { StatusMark } from "../ui/status.js";

/** Evidence is written for a model, with output in fences. */
const FENCE = /^`{3,}$\n?/gm;

const VERDICTS = {
  passed: { text: "Verified", tone: "good", icon: ShieldCheck },
  failed: { text: "Not verified", tone: "bad", icon: ShieldX },
  accepted: { text: "Not verified, but accepted by a person", tone: "warning", icon: ShieldX },
  skipped: { text: "Not checked: its tiers are turned off", tone: "plain", icon: ShieldX },
} as const;

/** How an attempt's work was verified: the verdict, and each tier's evidence. */
export function Checks({ attempt: { verification, checks, status } }: { attempt: Attempt }) {
  return (
    <div className="stack padded">
      {verification && <Verdict verification={verification} />}
      <LongList items={checks} className="stack">
        {(check, index) => (
          <li key={index} className="verification-step">
            <Step check={check} isLive={status === "running"} />
          </li>
        )}
      </LongList>
    </div>
  );
}

function Verdict({ verification }: { verification: NonNullable<Attempt["verification"]> }) {
  const { status, confidence, retries, escalatedTo } = verification;
  const { text, tone, icon } = VERDICTS[status];
  const facts = [
    `Confidence ${confidence.toFixed(2)}`,
    retries > 0 && `sent back ${retries === 1 ? "once" : `${retries} times`}`,
    escalatedTo && `escalated to ${escalatedTo}`,
  ];
  return (
    <Notice tone={tone} icon={icon}>
      <p>
        <strong>{text}.</strong> {facts.filter(Boolean).join(", ")}.
      </p>
    </Notice>
  );
}

function Step({ check, isLive }: { check: Check; isLive: boolean }) {
  switch (check.type) {
    case "verification_started":
      return (
        <h3 className="row">
          <StatusMark status={isLive ? "running" : "interrupted"} /> {sentence(check.tier)}
        </h3>
      );
    case "verification_retrying":
      return (
        <p className="row muted">
          <RotateCw size={14} /> The work was sent back{check.escalatedTo && `, to ${check.escalatedTo}`}.
        </p>
      );
    case "verification_checked": {
      const { tier, passed, votes, costUsd, evidence } = check;
      const facts = [votes && `${votes.passed} of ${counted(votes.total, "vote")}`, costUsd > 0 && dollars(costUsd)];
      return (
        <>
          <div className="row">
            <StatusMark status={passed ? "success" : "fail"} />
            <h3>{sentence(tier)}</h3>
            <span className="muted">{facts.filter(Boolean).join(" · ")}</span>
          </div>
          {evidence && <Output text={evidence.replace(FENCE, "")} />}
        </>
      );
    }
  }
}

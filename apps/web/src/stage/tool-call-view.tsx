import { ChevronRight } from "lucide-react";
import { useState } from "react";
import type { ToolCall } from "../folds/transcript.js";
import { DiffView } from "../text/diff-view.js";
import { Output } from "../text/output.js";
import { duration, revealed } from "../ui/format.js";
import { StatusMark } from "../ui/status.js";

const SUBJECT_LENGTH = 200;
const NOTABLE_MS = 100;
const MARKS = { running: "running", done: "success", failed: "fail" } as const;

/** A call on one line, which opens to its arguments and its result. One that is printing is open of itself. */
export function ToolCallView({ call, isLive }: { call: ToolCall; isLive: boolean }) {
  const [chosen, setChosen] = useState<boolean>();
  const isRunning = call.state === "running" && isLive;
  const isOpen = chosen ?? (isRunning && call.output !== "");
  const { durationMs = 0 } = call;
  const given = argumentsOf(call);
  return (
    <div className="call">
      <button type="button" className="call-heading" aria-expanded={isOpen} onClick={() => setChosen(!isOpen)}>
        <StatusMark status={call.state === "running" && !isLive ? "interrupted" : MARKS[call.state]} />
        <strong>{call.name}</strong>
        <code className="clipped muted">{revealed(given[0]?.[1].slice(0, SUBJECT_LENGTH) ?? "")}</code>
        {durationMs >= NOTABLE_MS && <span className="figure muted">{duration(durationMs)}</span>}
        <ChevronRight size={14} />
      </button>
      {isOpen && (
        <dl className="call-body">
          {given.map(([name, text]) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>
                <pre className="output">{revealed(text)}</pre>
              </dd>
            </div>
          ))}
          <div>
            <dt>Result</dt>
            <dd>{call.diff ? <DiffView diff={call.diff} /> : <Output text={call.output || "(nothing)"} />}</dd>
          </div>
        </dl>
      )}
    </div>
  );
}

function argumentsOf({ arguments: given }: ToolCall): [name: string, text: string][] {
  const named = typeof given === "object" && given !== null ? given : { arguments: given };
  return Object.entries(named).map(([name, value]) => [
    name,
    typeof value === "string" ? value : JSON.stringify(value ?? null, null, 2),
  ]);
}

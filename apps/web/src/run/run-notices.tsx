import { ITEMS_FAILED, withoutItems } from "@attractor/pipeline/internal/fold";
import type { RunDetail } from "@attractor/server";
import { TriangleAlert } from "lucide-react";
import { Output } from "../text/output.js";
import { counted, revealed } from "../ui/format.js";
import { LongList } from "../ui/long-list.js";
import { Notice } from "../ui/notice.js";
import { STATUSES } from "../ui/status.js";
import { isFinal } from "./use-run.js";

/** Why a run is not going on, if that needs saying. */
export function StopNotice({ run }: { run: RunDetail }) {
  const reason = reasonOf(run);
  if (!reason) return null;
  const { tone, Icon } = STATUSES[run.status];
  return (
    <Notice tone={tone} icon={Icon}>
      <p className="prose">{revealed(withoutItems(reason))}</p>
      {run.failedOutput && (
        <details>
          <summary>From its output</summary>
          <Output text={run.failedOutput} />
        </details>
      )}
    </Notice>
  );
}

function reasonOf({ status, reason, pauses, questions }: RunDetail): string | undefined {
  if (status === "queued") return "It waits for a turn to run.";
  if (status === "interrupted") return "Its process ended without a word. Resume goes on from its last record.";
  if (status === "success") return undefined;
  const onlyAsked = pauses.length > 0 && pauses.every(({ cause }) => cause === "question");
  if (!onlyAsked) return reason;
  return questions.length > 0 ? undefined : "It has its answer, and goes on when it is resumed.";
}

/** What went wrong without stopping the run. What went wrong for an item is in the table of items. */
export function Warnings({ run, warnings }: { run: RunDetail; warnings: readonly string[] }) {
  const isUntold = ({ item, reason }: RunDetail["failures"][number]): boolean =>
    item === undefined && !(ITEMS_FAILED.test(reason) && run.reason?.includes(reason));
  const passedOver = [
    ...(isFinal(run.status) ? run.failures : [])
      .filter((stage) => stage.node !== run.failedNode && isUntold(stage))
      .map(({ node, reason }) => `The run went on after ${node} failed: ${withoutItems(reason)}`),
    ...run.partials
      .filter(isUntold)
      .map(({ node, reason }) => `The run went on after ${node} succeeded only in part: ${withoutItems(reason)}`),
  ];
  const lines = [...passedOver, ...warnings];
  if (lines.length === 0) return null;
  return (
    <Notice tone="plain" icon={TriangleAlert}>
      <details open={passedOver.length > 0}>
        <summary>{counted(lines.length, "warning")}</summary>
        <LongList items={lines} from="start">
          {(line, index) => (
            <li key={index} className="prose">
              {revealed(line)}
            </li>
          )}
        </LongList>
      </details>
    </Notice>
  );
}

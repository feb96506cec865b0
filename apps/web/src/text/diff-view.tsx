import { memo } from "react";
import { revealed } from "../ui/format.js";
import { LongList } from "../ui/long-list.js";
import { type DiffLine, type FileDiff, readDiff } from "./read-diff.js";
import "./text.css";

const OPEN_FILES = 20;
const LOOKS: Record<DiffLine["kind"], { readonly sign: string; readonly tone?: string }> = {
  added: { sign: "+", tone: "good" },
  removed: { sign: "−", tone: "bad" },
  context: { sign: "" },
  hunk: { sign: "", tone: "plain" },
};

export const DiffView = memo(function DiffView({ diff }: { diff: string }) {
  return (
    <LongList items={readDiff(diff)} from="start" className="stack">
      {(file, index) => <File key={index} file={file} isOpen={index < OPEN_FILES} />}
    </LongList>
  );
});

function File({ file: { path, lines }, isOpen }: { file: FileDiff; isOpen: boolean }) {
  const count = (wanted: DiffLine["kind"]): number => lines.filter(({ kind }) => kind === wanted).length;
  return (
    <li>
      <details className="diff" open={isOpen}>
        <summary>
          <code>{revealed(path)}</code> <span data-tone="good">+{count("added")}</span>{" "}
          <span data-tone="bad">−{count("removed")}</span>
        </summary>
        <LongList items={lines} from="start">
          {({ kind, text, number }, index) => (
            <li key={index} className="diff-line" data-kind={kind} data-tone={LOOKS[kind].tone}>
              <span aria-hidden>{number}</span>
              <span>{LOOKS[kind].sign}</span>
              <pre>{revealed(text.replace(/\r$/, ""))}</pre>
            </li>
          )}
        </LongList>
      </details>
    </li>
  );
}

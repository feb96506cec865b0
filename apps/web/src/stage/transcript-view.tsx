import { Info, TriangleAlert } from "lucide-react";
import { memo } from "react";
import type { Entry } from "../folds/transcript.js";
import { Markdown } from "../text/markdown.js";
import { revealed } from "../ui/format.js";
import { LongList } from "../ui/long-list.js";
import { Notice } from "../ui/notice.js";
import { ToolCallView } from "./tool-call-view.js";
import "./transcript.css";

export function TranscriptView({ entries, isLive }: { entries: readonly Entry[]; isLive: boolean }) {
  return (
    <LongList items={entries} className="transcript">
      {(entry, index) => (
        <EntryView key={index} {...{ entry, isLive }} opensTurn={entry.speaker !== entries[index - 1]?.speaker} />
      )}
    </LongList>
  );
}

interface EntryProps {
  readonly entry: Entry;
  readonly isLive: boolean;
  /** Somebody else spoke before it. */
  readonly opensTurn: boolean;
}

const EntryView = memo(function EntryView({ entry, isLive, opensTurn }: EntryProps) {
  if (entry.kind === "reply" && entry.text === "" && entry.reasoning === "" && !(opensTurn && entry.speaker))
    return null;
  return (
    <li data-kind={entry.kind} className={entry.speaker && "by-other"}>
      {entry.speaker && <span className={opensTurn ? "speaker" : "visually-hidden"}>{entry.speaker}</span>}
      <Body entry={entry} isLive={isLive} />
    </li>
  );
});

function Body({ entry, isLive }: { entry: Entry; isLive: boolean }) {
  switch (entry.kind) {
    case "reply":
      return (
        <div className="reply" aria-busy={!entry.isWhole}>
          {entry.reasoning && <Aside title="Reasoning" text={entry.reasoning} />}
          {entry.text && <Markdown text={entry.text} />}
        </div>
      );
    case "call":
      return <ToolCallView call={entry} isLive={isLive} />;
    case "input":
      return <Aside title="What it was told" text={entry.text} />;
    case "steering":
      return (
        <p className="steering prose">
          <strong>Steered:</strong> {revealed(entry.text)}
        </p>
      );
    case "note":
      return (
        <Notice tone={entry.tone} icon={entry.tone === "warning" ? TriangleAlert : Info}>
          <p className="prose">{revealed(entry.text)}</p>
        </Notice>
      );
  }
}

function Aside({ title, text }: { title: string; text: string }) {
  return (
    <details className="muted">
      <summary>{title}</summary>
      <p className="prose aside">{revealed(text)}</p>
    </details>
  );
}

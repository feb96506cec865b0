import type { Validation } from "@attractor/server";
import { revealed } from "../text/plain.js";
import { LongList } from "../ui/long-list.js";
import { StatusMark } from "../ui/status-badge.js";

type Diagnostic = Validation["diagnostics"][number];

interface Props {
  readonly diagnostics: readonly Diagnostic[];
  readonly onSelect: (diagnostic: Diagnostic) => void;
}

export function Diagnostics({ diagnostics, onSelect }: Props) {
  return (
    <LongList items={diagnostics} from="start">
      {(diagnostic, index) => (
        <li key={index}>
          <button type="button" className="pick diagnostic" onClick={() => onSelect(diagnostic)}>
            <StatusMark status={diagnostic.severity} />
            <span className="prose">
              {revealed(diagnostic.message)}
              {diagnostic.fix && <span className="muted">{`\n${revealed(diagnostic.fix)}`}</span>}
            </span>
            <span className="figure muted" title={diagnostic.rule}>
              Line {diagnostic.line}
            </span>
          </button>
        </li>
      )}
    </LongList>
  );
}

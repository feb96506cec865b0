import type { Validation } from "@attractor/server";
import { createElement, Fragment } from "react";
import { revealed } from "../ui/format.js";
import { LongList } from "../ui/long-list.js";
import { StatusMark } from "../ui/status.js";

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
              <WithCode text={diagnostic.message} />
              {diagnostic.fix && (
                <span className="muted">
                  <WithCode text={`\n${diagnostic.fix}`} />
                </span>
              )}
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

/** A message puts the names that it quotes in backticks. */
function WithCode({ text }: { text: string }) {
  const parts = revealed(text).split(/`([^`]+)`/);
  return createElement(
    Fragment,
    null,
    ...parts.map((part, index) => (index % 2 ? createElement("code", null, part) : part)),
  );
}

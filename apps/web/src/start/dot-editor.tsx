import type { Diagnostic } from "@attractor/pipeline";
import { type Ref, useRef } from "react";
import { submitOnChord } from "../ui/field.js";

interface Props {
  readonly ref: Ref<HTMLTextAreaElement>;
  readonly value: string;
  readonly hasErrors: boolean;
  readonly onChange: (value: string) => void;
}

export function DotEditor({ ref, value, hasErrors, onChange }: Props) {
  const gutter = useRef<HTMLPreElement>(null);
  const numbers = value.split("\n").map((_, index) => index + 1);
  return (
    <div className="editor">
      <div className="editor-gutter" aria-hidden>
        <pre ref={gutter}>{numbers.join("\n")}</pre>
      </div>
      <textarea
        ref={ref}
        aria-label="Pipeline, in DOT"
        aria-invalid={hasErrors}
        placeholder="Paste a digraph here"
        wrap="off"
        spellCheck={false}
        autoCapitalize="off"
        autoCorrect="off"
        value={value}
        onChange={({ target }) => onChange(target.value)}
        onKeyDown={submitOnChord}
        onScroll={({ currentTarget }) =>
          gutter.current?.style.setProperty("translate", `0 ${-currentTarget.scrollTop}px`)
        }
      />
    </div>
  );
}

/** Puts the caret where a diagnostic points. */
export function showPosition(editor: HTMLTextAreaElement, { line, column }: Pick<Diagnostic, "line" | "column">): void {
  const lines = editor.value.split("\n");
  const offset = lines.slice(0, line - 1).reduce((sum, { length }) => sum + length + 1, column - 1);
  editor.focus();
  editor.setSelectionRange(offset, offset);
  editor.scrollTop = (editor.scrollHeight * line) / lines.length - editor.clientHeight / 2;
}

/** Puts the caret where a node is declared: on the first line that begins with its name, or else that has it. */
export function showName(editor: HTMLTextAreaElement, name: string): void {
  const lines = editor.value.split("\n");
  const declared = lines.findIndex((line) => line.split("[")[0]?.trim().replaceAll('"', "") === name);
  const index = declared >= 0 ? declared : lines.findIndex((line) => line.includes(name));
  if (index >= 0) showPosition(editor, { line: index + 1, column: (lines[index]?.indexOf(name) ?? 0) + 1 });
}

import { askerOf } from "@attractor/pipeline/internal/fold";
import type { RunDetail } from "@attractor/server";
import { Bell } from "lucide-react";
import { useEffect, useId } from "react";
import { api } from "../api/endpoints.js";
import { Button } from "../ui/button.js";
import { filled, TextField } from "../ui/field.js";
import { duration, revealed } from "../ui/format.js";
import { ErrorNotice, Notice } from "../ui/notice.js";
import { Scroller } from "../ui/scroller.js";
import { restoreFocus, submitting, useAction } from "../ui/use-action.js";

type Question = RunDetail["questions"][number];

const LINES_IN_VIEW = 8;
/** The key before a label, as in `[A] Approve`, is for a terminal. */
const KEY_PREFIX = /^\[\w\]\s+|^\w\)\s+|^\w - /;

export function QuestionCard({
  runId,
  question,
  onAnswer,
}: {
  runId: string;
  question: Question;
  onAnswer: () => void;
}) {
  const { id, text, type, options, details, timeoutMs } = question;
  const lineCount = details?.split("\n").length ?? 0;
  const headingId = useId();
  const answer = useAction((value: string) => api.answer(runId, id, value).then(onAnswer));
  useEffect(() => restoreFocus, []);
  // A gate that takes any text and has one way out offers nothing to choose from.
  const choices = type === "freeform" && options.length < 2 ? [] : options;
  return (
    <section aria-labelledby={headingId} className="question" data-whole={question.wholeDetails}>
      <Notice tone="warning" icon={Bell}>
        <h2 id={headingId} className="prose">
          <span className="muted">{revealed(askerOf(question))} asks:</span> {revealed(text)}
        </h2>
        {details && (
          <Scroller label="What the question is about">
            <pre>{revealed(details)}</pre>
          </Scroller>
        )}
        {lineCount > LINES_IN_VIEW && <p className="muted">That is {lineCount} lines. Scroll it to read them all.</p>}
        {choices.length > 0 && (
          <div className="row">
            {choices.map(({ key, label }, index) => (
              <Button
                key={`${key} ${label}`}
                kind={index === 0 && type !== "freeform" ? "primary" : undefined}
                aria-disabled={answer.isBusy}
                onClick={() => answer.run(nameOf(question, index))}
              >
                {label.replace(KEY_PREFIX, "")}
              </Button>
            ))}
          </div>
        )}
        {type === "freeform" && (
          <form className="question-form" onSubmit={submitting((form) => answer.run(filled(form, "value") ?? ""))}>
            <TextField label="Your answer" name="value" rows={2} required />
            <Button type="submit" kind="primary" isBusy={answer.isBusy}>
              Send
            </Button>
          </form>
        )}
        {timeoutMs !== undefined && (
          <p className="muted">
            It waits {duration(timeoutMs)} in all{question.default && `, and then takes “${question.default}”`}.
          </p>
        )}
        <ErrorNotice error={answer.error} />
      </Notice>
    </section>
  );
}

/** A word that names this choice and no other. Free text reaches the next stage, so there the label is best. */
function nameOf({ type, options }: Question, index: number): string {
  const { key = "", label = "", to = "" } = options[index] ?? {};
  const others = options.filter((_, other) => other !== index);
  const isOwn = (word: string): boolean =>
    others.every((other) => other.key.toLowerCase() !== word.toLowerCase() && other.label !== word);
  return (type === "freeform" ? [label, key] : [key, label]).find(isOwn) ?? to;
}

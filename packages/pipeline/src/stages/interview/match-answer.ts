import { normalizeLabel } from "../../language/text/labels.js";
import type { Question, QuestionOption } from "../../record/question.js";

/** The one option that an answer names, by key, label or target. An answer that fits several names none. */
export function matchOption<T extends QuestionOption>(options: readonly T[], answer: string): T | undefined {
  const typed = answer.trim();
  const folded = typed.toLowerCase();
  const tests: ((option: QuestionOption) => boolean)[] = [
    ({ key }) => key.toLowerCase() === folded,
    ({ label }) => label === typed,
    ({ label }) => normalizeLabel(label) === normalizeLabel(typed),
    ({ edgeLabel }) => !!edgeLabel && normalizeLabel(edgeLabel) === normalizeLabel(typed),
    ({ to }) => to === typed,
    ({ to }) => to?.toLowerCase() === folded,
  ];
  return tests.map((test) => options.filter(test)).find((matches) => matches.length === 1)?.[0];
}

/** Why an answer will not do, if it will not. */
export function answerProblem(
  { type, options }: Pick<Question, "type" | "options">,
  answer: string,
): string | undefined {
  if (type === "freeform") return answer.trim() === "" ? "The answer is empty." : undefined;
  if (matchOption(options, answer)) return undefined;
  return `"${answer}" does not name one of the choices: ${describeOptions(options)}.`;
}

export function describeOptions(options: readonly QuestionOption[]): string {
  return options.map(describeOption).join(", ");
}

/** An option as it is shown: with its key, unless the label has it. */
export function describeOption({ key, label }: QuestionOption): string {
  return normalizeLabel(label) === label.trim().toLowerCase() ? `[${key}] ${label}` : label;
}

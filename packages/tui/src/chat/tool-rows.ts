import type { Canvas } from "../render/canvas.js";
import { renderDiff } from "../render/diff.js";
import { counted, formatDuration } from "../text/format.js";
import { harmlessOutput } from "../text/harmless.js";
import { clip, hang } from "../text/width.js";

export const OUTPUT_BAR = "  │ ";
const OUTPUT_ROWS = 6;
const DIFF_ROWS = 40;
const MAX_LINE_LENGTH = 1000;

/** A call that has ended. */
export interface EndedCall {
  readonly name: string;
  /** The call on one harmless line. */
  readonly title: string;
  readonly output: string;
  readonly isError: boolean;
  readonly durationMs?: number;
  readonly diff?: string;
}

/** A call's one line: a mark, the tool, its subject, and a few figures. */
export function callHeading(mark: string, title: string, figures: string, { paint, width }: Canvas): string {
  const [name = "", ...subject] = title.split(" ");
  const tail = figures && width > 40 ? `  ${figures}` : "";
  return (
    clip(`${mark} ${paint("bold", name)} ${subject.join(" ")}`.trimEnd(), width - tail.length) + paint("dim", tail)
  );
}

export function endedHeading(call: EndedCall, canvas: Canvas): string {
  const { name, title, output, isError, durationMs = 0, diff } = call;
  const count = (sign: RegExp): number => diff?.match(sign)?.length ?? 0;
  const exit = /\[Exit code ([1-9]\d*) after \d+ ms\]$/.exec(output.slice(-50))?.[1];
  const figures = [
    diff && `+${count(/^\+(?!\+\+ )/gm)} -${count(/^-(?!-- )/gm)}`,
    name === "shell" && exit && `exit ${exit}`,
    durationMs >= 1000 && formatDuration(durationMs),
  ];
  const mark = isError ? canvas.paint("red", "✗") : canvas.paint("green", "✓");
  return callHeading(mark, title, figures.filter(Boolean).join(" · "), canvas);
}

/** What is shown under a call: its diff, the end of a command's output, or why it failed. */
export function endedDetail({ name, output, isError, diff }: EndedCall, canvas: Canvas): string[] {
  const { paint, width } = canvas;
  if (diff) {
    const rows = renderDiff(diff, canvas);
    const more = `  … ${counted(rows.length - DIFF_ROWS, "more line")}; /diff shows all`;
    return rows.length > DIFF_ROWS ? [...rows.slice(0, DIFF_ROWS), clip(paint("dim", more), width)] : rows;
  }
  const printed = output.replace(/\n?\[Exit code \d+ after \d+ ms\]$/, "");
  if (name === "shell" && output.endsWith("]")) return outputRows(printed, OUTPUT_ROWS, canvas);
  if (!isError) return [];
  const lines = harmlessOutput(output.slice(0, MAX_LINE_LENGTH).toWellFormed()).trim().split("\n");
  return lines.flatMap((line) => hang("  ", paint("dim", line), width)).slice(0, OUTPUT_ROWS);
}

/** The last rows of a program's output. Of a line that it wrote over, as progress bars do, the last state is shown. */
export function outputRows(
  output: string,
  count: number,
  { paint, width }: Canvas,
  form: "live" | "clipped" | "wrapped" = "clipped",
): string[] {
  const lines = output.trimEnd() === "" || count < 1 ? [] : output.trimEnd().split(/\r?\n/);
  const rows = lines.slice(-count).map((line) => {
    const last = line.slice(line.trimEnd().lastIndexOf("\r") + 1);
    return harmlessOutput(last.slice(0, MAX_LINE_LENGTH).toWellFormed().trimEnd());
  });
  const earlier = lines.length > count && form !== "live" ? [`… ${counted(lines.length - count, "earlier line")}`] : [];
  const bar = paint("dim", OUTPUT_BAR);
  return [...earlier, ...rows].flatMap((row) =>
    form === "wrapped" ? hang(bar, row, width, { hang: bar, at: "characters" }) : clip(bar + paint("dim", row), width),
  );
}

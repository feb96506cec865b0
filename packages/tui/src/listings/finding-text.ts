import { harmless } from "../text/harmless.js";
import type { Paint } from "../text/paint.js";

const STYLES = { ok: "green", note: "yellow", problem: "red" } as const;
const INDENT = " ".repeat(19);

interface Finding {
  readonly check: string;
  readonly status: keyof typeof STYLES;
  readonly detail: string;
  readonly remedy?: string;
}

/** One check of `attractor doctor`, with its remedy below it. */
export function findingText({ check, status, detail, remedy }: Finding, paint: Paint): string {
  const text = harmless([detail, remedy].filter(Boolean).join("\n")).replaceAll("\n", `\n${INDENT}`);
  return `${paint(STYLES[status], status.padEnd(8))} ${check.padEnd(9)} ${text}`;
}

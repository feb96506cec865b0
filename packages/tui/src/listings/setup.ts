import { harmless, harmlessLine } from "../text/harmless.js";
import type { Paint } from "../text/paint.js";

const WIDEST_ALIGNED = 56;

interface ShownSetting {
  readonly key: string;
  readonly value: unknown;
  readonly origin: string;
}

/** The folders that are left out of an origin's path. */
interface Places {
  readonly project: string;
  readonly userHome: string;
}

/** Settings as lines of TOML, each with its origin as a comment. Nothing is cut short. */
export function settingLines(settings: readonly ShownSetting[], places: Places): string[] {
  const lines = settings.map(({ key, value, origin }) => ({
    text: harmless(`${key} = ${JSON.stringify(value)}`),
    origin: origin.replace(`${places.project}/`, "").replace(`${places.userHome}/`, "~/"),
  }));
  const width = lines.reduce(
    (most, { text }) => (text.length > WIDEST_ALIGNED ? most : Math.max(most, text.length)),
    0,
  );
  return lines.map(({ text, origin }) => `${text.padEnd(width)}  # ${harmlessLine(origin)}`);
}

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

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

const relative = new Intl.RelativeTimeFormat("en", { style: "narrow" });
const date = new Intl.DateTimeFormat("en", { dateStyle: "medium" });

/** `40ms`, `1.2s`, `3m 5s`, `2h 10m`. */
export function duration(ms: number): string {
  if (ms < 100) return `${Math.round(ms)}ms`;
  if (ms < MINUTE) return `${(Math.floor(ms / 100) / 10).toFixed(1)}s`;
  if (ms < HOUR) return `${Math.floor(ms / MINUTE)}m ${Math.floor((ms % MINUTE) / 1000)}s`;
  return `${Math.floor(ms / HOUR)}h ${Math.floor((ms % HOUR) / MINUTE)}m`;
}

export function dollars(usd: number): string {
  return `$${usd.toFixed(usd > 0 && usd < 0.01 ? 4 : 2)}`;
}

/** A total that does not pass for whole when a model had no known price. */
export function spend({ costUsd, unpricedTokens }: { costUsd: number; unpricedTokens: number }): string {
  return unpricedTokens > 0 ? `${dollars(costUsd)} + ${counted(unpricedTokens, "unpriced token")}` : dollars(costUsd);
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${count === 1 ? noun : `${noun}s`}`;
}

/** `just now`, `5m ago`, and after a week the date. */
export function since(at: number, now: number): string {
  const age = now - at;
  if (age < MINUTE) return "just now";
  if (age < HOUR) return relative.format(-Math.floor(age / MINUTE), "minute");
  if (age < DAY) return relative.format(-Math.floor(age / HOUR), "hour");
  return age < 7 * DAY ? relative.format(-Math.floor(age / DAY), "day") : date.format(at);
}

/** Marks that reorder text, and control characters other than tab and line feed. */
const UNSEEN = /[\p{Bidi_Control}]|[^\P{Cc}\t\n]/gu;
const COLOUR_CODE = /\p{Cc}\[[\d;?]*[A-Za-z]/gu;

/** Text in which nothing is hidden or out of order, as a command that awaits approval must be. */
export function revealed(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(UNSEEN, "\uFFFD");
}

/** A program's output without its colours, and with only the last state of each line that it wrote over. */
export function plainOutput(text: string): string {
  const lines = text.replace(COLOUR_CODE, "").trimEnd().split("\n");
  return revealed(lines.map((line) => line.split("\r").findLast(Boolean) ?? "").join("\n"));
}

export function sentence(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

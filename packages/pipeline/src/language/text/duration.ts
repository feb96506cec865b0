const UNITS: readonly (readonly [RegExp, number])[] = [
  [/^(ms|msecs?|milliseconds?)$/, 1],
  [/^(s|secs?|seconds?)$/, 1000],
  [/^(m|mins?|minutes?)$/, 60_000],
  [/^(h|hrs?|hours?)$/, 3_600_000],
  [/^(d|days?)$/, 86_400_000],
];

/** Milliseconds for `250ms`, `15m`, `1h30m`, `1.5 hours` or a bare number of seconds. Undefined for anything else. */
export function parseDuration(text: string): number | undefined {
  const trimmed = text.trim().toLowerCase();
  const spelled = /^[\d.]+$/.test(trimmed) ? `${trimmed}s` : trimmed;
  let total = 0;
  let read = 0;
  for (const [part, amount, unit = ""] of spelled.matchAll(/(\d+(?:\.\d+)?|\.\d+)\s*([a-z]+)\s*/gy)) {
    total += Number(amount) * (UNITS.find(([pattern]) => pattern.test(unit))?.[1] ?? Number.NaN);
    read += part.length;
  }
  return read > 0 && read === spelled.length && Number.isFinite(total) ? Math.round(total) : undefined;
}

/** Milliseconds as one would write them. A bare number would be read as seconds. */
export function durationText(ms: number): string {
  return ms % 60_000 === 0 ? `${ms / 60_000}m` : `${ms / 1000}s`;
}

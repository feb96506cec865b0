import { since } from "../text/figures.js";
import { useNow } from "./use-now.js";

export function Time({ at }: { at: number }) {
  const now = useNow(30_000);
  const date = new Date(at);
  return (
    <time className="figure" dateTime={date.toISOString()} title={date.toLocaleString()}>
      {since(at, now)}
    </time>
  );
}

import { useEffect, useState } from "react";
import { since } from "./format.js";

export function Time({ at }: { at: number }) {
  const now = useNow(30_000);
  const date = new Date(at);
  return (
    <time className="figure" dateTime={date.toISOString()} title={date.toLocaleString()}>
      {since(at, now)}
    </time>
  );
}

/** The time, drawn anew at an interval, or never if none is given. */
export function useNow(intervalMs: number | undefined): number {
  const [, setTicks] = useState(0);
  useEffect(() => {
    if (intervalMs === undefined) return;
    const timer = setInterval(() => setTicks((ticks) => ticks + 1), intervalMs);
    return () => clearInterval(timer);
  }, [intervalMs]);
  return Date.now();
}

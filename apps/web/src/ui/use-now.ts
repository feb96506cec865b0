import { useEffect, useState } from "react";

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

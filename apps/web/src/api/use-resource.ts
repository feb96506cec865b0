import { useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import { asError } from "../ui/use-action.js";
import { isTransient } from "./request.js";
import { Bell, pause } from "./waiting.js";

const RETRY_MS = 1000;
const LEAST_GAP_MS = 200;

export interface Resource<Value> {
  /** The latest that came. It stays when a later request fails. */
  readonly value?: Value;
  readonly error?: Error;
  readonly refresh: () => void;
}

interface Options<Value> {
  /** When this changes, the value is fetched again, and the old one is shown meanwhile. */
  readonly version?: unknown;
  /** How soon to fetch it again in any case. */
  readonly pollMs?: (value: Value) => number | undefined;
}

/** Fetches what `key` names and keeps it fresh, with one request at a time however often it is asked. */
export function useResource<Value>(
  key: string,
  load: (signal: AbortSignal) => Promise<Value>,
  { version, pollMs }: Options<Value> = {},
): Resource<Value> {
  const [state, setState] = useState<{ key: string; value?: Value; error?: Error }>();
  const bell = useMemo(() => new Bell(), []);
  const fetchedVersion = useRef(version);

  /** Gives how long to wait before the next. */
  const fetchOnce = useEffectEvent(async (key: string, signal: AbortSignal): Promise<number | undefined> => {
    fetchedVersion.current = version;
    try {
      const value = await load(signal);
      if (!signal.aborted) setState({ key, value });
      return pollMs?.(value);
    } catch (error) {
      if (!signal.aborted) setState((last) => ({ ...(last?.key === key && last), key, error: asError(error) }));
      return isTransient(error) ? RETRY_MS : undefined;
    }
  });

  useEffect(() => {
    const leaving = new AbortController();
    const { signal } = leaving;
    void (async () => {
      while (!signal.aborted) {
        const waitMs = await fetchOnce(key, signal);
        await pause(LEAST_GAP_MS, signal);
        if (!signal.aborted) await bell.wait(waitMs, signal);
      }
    })();
    return () => leaving.abort();
  }, [key, bell]);

  useEffect(() => {
    if (version !== fetchedVersion.current) bell.ring();
  }, [version, bell]);

  return { ...(state?.key === key && state), refresh: bell.ring };
}

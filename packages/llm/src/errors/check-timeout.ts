import { ConfigurationError } from "./errors.js";

/** Refuses a `timeout` option, which is one limit or several by name, if a timer would take it for "at once". */
export function checkTimeout(timeout: number | object | undefined): void {
  const limits: unknown[] = timeout && typeof timeout === "object" ? Object.values(timeout) : [timeout];
  for (const ms of limits) {
    if (ms === undefined || (typeof ms === "number" && ms >= 0)) continue;
    const given = typeof ms === "string" ? `"${ms}"` : ms;
    throw new ConfigurationError(`A timeout must be a number of milliseconds, 0 or more, not ${given}.`);
  }
}

import { AbortScope, throwIfAborted } from "../errors/abort.js";
import { ConfigurationError } from "../errors/errors.js";
import { asObject, type JsonObject } from "../model/json.js";
import type { Connection, WireRequest } from "../transport/connection.js";

const PROBE_MS = 15_000;

/** Asks a server about itself. One that cannot say gives undefined: if it is down, the real request will report that. */
export async function probe(
  connection: Connection,
  request: WireRequest,
  signal: AbortSignal | undefined,
): Promise<JsonObject | undefined> {
  const scope = new AbortScope(signal).limit(PROBE_MS, "Asking the server about its model");
  try {
    return asObject(await connection.json(request, scope.signal));
  } catch (error) {
    throwIfAborted(signal);
    if (error instanceof ConfigurationError) throw error;
    return undefined;
  } finally {
    scope.release();
  }
}

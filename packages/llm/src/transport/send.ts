import type { Dispatcher } from "undici";
import type { ConnectionOptions } from "./connection-options.js";

export type HeaderLookup = Pick<Headers, "get">;

export interface Outgoing {
  url: URL;
  method: "GET" | "POST";
  headers: Record<string, string>;
  body: string | undefined;
  signal: AbortSignal;
}

export interface BodyReader {
  /** Gives no value at the end of the body. */
  read(): Promise<{ value?: Uint8Array }>;
  cancel(): Promise<unknown>;
}

export interface Incoming {
  status: number;
  headers: HeaderLookup;
  reader: BodyReader | undefined;
}

/** Neither way follows a redirect, which would take the key along to the other host. */
export function send(
  outgoing: Outgoing,
  options: ConnectionOptions,
  dispatcher: Dispatcher | undefined,
): Promise<Incoming> {
  const isDirect = options.transport === "undici" && !options.fetch && dispatcher;
  return isDirect
    ? sendDirectly(outgoing, dispatcher)
    : sendByFetch(outgoing, options.fetch ?? globalThis.fetch, dispatcher);
}

async function sendByFetch(
  { url, ...request }: Outgoing,
  fetch: NonNullable<ConnectionOptions["fetch"]>,
  dispatcher: Dispatcher | undefined,
): Promise<Incoming> {
  const init: RequestInit = { ...request, redirect: "manual" };
  // Node's types describe the dispatcher of its own, older undici. Its fetch takes this one too.
  const { status, headers, body } = await fetch(url.href, Object.assign(init, { dispatcher }));
  return { status, headers, reader: body?.getReader() };
}

let requestModule: Promise<typeof import("undici/lib/api/api-request.js")> | undefined;

async function sendDirectly({ url, ...request }: Outgoing, dispatcher: Dispatcher): Promise<Incoming> {
  requestModule ??= import("undici/lib/api/api-request.js");
  const target = { ...request, origin: url.origin, path: url.pathname + url.search };
  const { statusCode, headers, body } = await (await requestModule).default.call(dispatcher, target);
  const chunks = body[Symbol.asyncIterator]();
  return {
    status: statusCode,
    headers: { get: (name) => headers[name]?.toString() ?? null },
    reader: { read: () => chunks.next(), cancel: async () => body.destroy() },
  };
}

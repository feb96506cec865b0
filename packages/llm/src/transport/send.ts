import type { Dispatcher } from "undici";
import { ConfigurationError } from "../errors/errors.js";
import type { ConnectionOptions, ProxyOptions } from "./connection-options.js";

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

/// <reference path="./undici-modules.d.ts" />

const LOOPBACK = "localhost,127.0.0.1,[::1]";

/** Some bundles and runtimes cannot load undici. Plain fetch still works there, with its own timeouts. */
export function loadTransport(): Promise<typeof import("undici/lib/dispatcher/agent.js") | undefined> {
  return import("undici/lib/dispatcher/agent.js").catch(() => undefined);
}

/**
 * The connection pool. Its own header and body timeouts are off: Node's are five minutes, and would fire
 * before a longer one of ours.
 */
export async function createDispatcher(connectMs: number, proxy: ProxyOptions = {}): Promise<Dispatcher | undefined> {
  const options = { headersTimeout: 0, bodyTimeout: 0, keepAliveTimeout: 30_000, connect: { timeout: connectMs } };
  const { http = "", https = "", noProxy = "" } = proxy;
  if ((!http && !https) || noProxy.trim() === "*") {
    const loaded = await loadTransport();
    return loaded && new loaded.default(options);
  }
  const withScheme = (url: string): string => (url === "" || url.includes("://") ? url : `http://${url}`);
  try {
    const { EnvHttpProxyAgent } = await import("undici");
    const routes = { httpProxy: withScheme(http), httpsProxy: withScheme(https), noProxy: `${LOOPBACK},${noProxy}` };
    // Plain HTTP is forwarded, not tunnelled: proxies often allow CONNECT only to port 443.
    return new EnvHttpProxyAgent({ ...options, ...routes, proxyTunnel: false });
  } catch (error) {
    // The error is not kept as a cause, because it holds the proxy's URL with any password.
    const reason = error instanceof Error ? error.message : "unknown";
    const remedy = reason.includes("require") ? "Keep undici out of the bundle" : "Check HTTPS_PROXY and HTTP_PROXY";
    throw new ConfigurationError(`The proxy cannot be used (${reason}). ${remedy}.`);
  }
}

/** Time limits on one request, in milliseconds. */
export interface AdapterTimeout {
  /** To open a connection. Default 10 seconds. */
  connectMs?: number;
  /** For the whole request and reply. None by default. */
  requestMs?: number;
  /** For the server's silence, before its reply or within it. Default 5 minutes, or 15 for a local server. */
  streamReadMs?: number;
}

/** Proxy URLs, as in `HTTP_PROXY`, `HTTPS_PROXY` and `NO_PROXY`. Loopback addresses are never proxied. */
export interface ProxyOptions {
  http?: string;
  https?: string;
  noProxy?: string;
}

/** How to reach a provider. */
export interface ConnectionOptions {
  apiKey?: string;
  /**
   * The variable that the key came from, for the error that says that it was refused.
   * @internal
   */
  keySource?: string;
  baseUrl?: string;
  defaultHeaders?: Record<string, string>;
  /** A number is `requestMs`. */
  timeout?: number | AdapterTimeout;
  /** The most requests at a time. Others wait their turn. */
  maxConcurrency?: number;
  proxy?: ProxyOptions;
  /**
   * `http` is Node's own client, which takes the least time to load and to run. Behind a proxy it is the same as `undici`.
   * Mocks of `fetch` see neither. Default `fetch`.
   */
  transport?: "fetch" | "http" | "undici";
  /** By default the global one, looked up at each call so that mocks work. */
  fetch?: (url: string, init: RequestInit) => Promise<globalThis.Response>;
}

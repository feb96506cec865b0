import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import type { Socket } from "node:net";
import { type Destination, isLoopback } from "../environment/domains.js";

const TIMEOUT_MS = 30_000;

/** The proxy through which this machine itself reaches a destination, if its variables name one. */
export function parentProxyFor({ host, port }: Destination, env: Record<string, string | undefined>): URL | undefined {
  const variable = (name: string): string => env[name] || env[name.toUpperCase()] || "";
  const isExcepted = variable("no_proxy")
    .toLowerCase()
    .split(/[\s,]+/)
    .map((entry) => entry.replace(/^\*?\./, "").replace(`:${port}`, ""))
    .some((name) => name === "*" || `.${host}`.endsWith(`.${name}`));
  const written = variable(port === 80 ? "http_proxy" : "https_proxy");
  const url = written.includes("://") ? written : `http://${written}`;
  return !isExcepted && !isLoopback(host) && url.startsWith("http://") && URL.canParse(url) ? new URL(url) : undefined;
}

/** Asks a parent proxy for a tunnel. Its password stays here, out of the sandbox. */
export async function tunnelThrough(parent: URL, { host, port }: Destination, signal: AbortSignal): Promise<Socket> {
  const login = Buffer.from(decodeURIComponent(`${parent.username}:${parent.password}`)).toString("base64");
  const headers = { Host: `${host}:${port}`, ...(parent.username && { "Proxy-Authorization": `Basic ${login}` }) };
  const asked = request(parent.origin, { method: "CONNECT", path: headers.Host, headers, agent: false, signal });
  const timer = setTimeout(() => asked.destroy(new Error("this machine's proxy gave no answer in time")), TIMEOUT_MS);
  const answer = await once(asked.end(), "connect").finally(() => clearTimeout(timer));
  const [reply, socket, head]: [IncomingMessage, Socket, Buffer] = [answer[0], answer[1], answer[2]];
  if (reply.statusCode !== 200) {
    socket.destroy();
    throw new Error(`this machine's proxy answered ${reply.statusCode}`);
  }
  socket.unshift(head);
  return Object.assign(socket, { allowHalfOpen: true });
}

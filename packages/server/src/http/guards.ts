import { createHash, timingSafeEqual } from "node:crypto";
import { isIP } from "node:net";
import type { MiddlewareHandler } from "hono";
import { ServiceError } from "../service/service-error.js";
import type { HttpEnv } from "./route.js";

const SAFE_HEADERS = new Map([
  ["Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'; sandbox"],
  ["Cross-Origin-Opener-Policy", "same-origin"],
  ["Cross-Origin-Resource-Policy", "same-origin"],
  ["Referrer-Policy", "same-origin"],
  ["X-Content-Type-Options", "nosniff"],
  ["Cache-Control", "no-store"],
]);

/** Set on Node's own response, so that event streams and refusals have them too. */
export const safeHeaders: MiddlewareHandler<HttpEnv> = (context, next) => {
  context.env.outgoing.setHeaders(SAFE_HEADERS);
  return next();
};

/** Compares in a time that tells nothing of the secret, not even its length. */
export function isSecret(given: string | undefined, secret: string): boolean {
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  return timingSafeEqual(digest(given ?? ""), digest(secret));
}

export function hasBearer(authorization: string | undefined, token: string): boolean {
  return isSecret(/^Bearer +(.*)$/i.exec(authorization ?? "")?.[1], token);
}

/**
 * Keeps web pages out. A page can have its own site's name resolve to this machine, so a name must be known, while an
 * address cannot be borrowed in that way. The port is free, for tunnels.
 */
export function sameSiteOnly(allowedHosts: readonly string[]): MiddlewareHandler<HttpEnv> {
  const names = new Set(allowedHosts.map((name) => urlOf(`http://${name}`)?.hostname ?? name));
  return (context, next) => {
    const { host = "", origin } = context.env.incoming.headers;
    const own = urlOf(`http://${host}`);
    const name = own?.hostname ?? "";
    if (name !== "localhost" && !names.has(name) && !isIP(name.replace(/^\[|]$/g, ""))) {
      throw new ServiceError("forbidden", `The server does not go by the name "${host}". --allow-host adds a name.`);
    }
    if (origin !== undefined && urlOf(origin)?.host !== own?.host) {
      throw new ServiceError("forbidden", `Pages of ${origin} may not use this server.`);
    }
    return next();
  };
}

function urlOf(text: string): URL | undefined {
  return URL.canParse(text) ? new URL(text) : undefined;
}

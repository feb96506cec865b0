import { createHmac } from "node:crypto";
import { existsSync, readdirSync, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { Hono } from "hono";
import { getCookie, setCookie } from "hono/cookie";
import { getMimeType } from "hono/utils/mime";
import { ServiceError } from "../service/service-error.js";
import { hasBearer, isSecret } from "./guards.js";
import type { HttpEnv } from "./route.js";

const POLICY = [
  "default-src 'self'",
  "img-src 'self' data:",
  "object-src 'none'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join("; ");

/** For a browser with no cookie, or that of an earlier token. It may load none of the dashboard's files. */
const LOGGED_OUT = `<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark">
<title>Log in to Attractor</title>
<h1>You are logged out</h1>
<p>Open the link that <code>attractor serve</code> printed. Each start prints a new one, unless
<code>ATTRACTOR_TOKEN</code> is set: then add <code>?token=</code> and that token to this address.</p>
</html>`;

const COOKIE_SECONDS = 30 * 24 * 60 * 60;

/**
 * The login link, and the dashboard's files. A browser sends a cookie to every port of a host, so this one is not the
 * token and opens nothing but those files. The page gets the token in its address's fragment, and sends it as a bearer.
 */
export function dashboard(token: string, folder: string | undefined): Hono<HttpEnv> {
  const pass = createHmac("sha256", token).update("dashboard").digest("hex");
  // Named for the token, so that two servers on one host do not log each other out.
  const [cookie, value] = [`attractor-${pass.slice(0, 8)}`, pass.slice(8)];
  const files = folder === undefined ? new Map<string, string>() : filesIn(folder);

  return new Hono<HttpEnv>().get("*", async (context, next) => {
    const { req: request } = context;
    // A token is often pasted into the link as it is, and a query would read its + as a space.
    const given = request.query("token")?.replaceAll(" ", "+");
    if (request.path === "/" && isSecret(given, token)) {
      setCookie(context, cookie, value, { httpOnly: true, sameSite: "Lax", maxAge: COOKIE_SECONDS });
      return context.redirect(`/#token=${encodeURIComponent(token)}`, 303);
    }
    const file = files.get(request.path === "/" ? "/index.html" : request.path);
    const mayRead = (): boolean =>
      isSecret(getCookie(context, cookie), value) || hasBearer(request.header("Authorization"), token);
    if (request.path === "/" && request.header("Accept")?.includes("text/html") && !mayRead()) {
      return context.html(LOGGED_OUT, 401, { "WWW-Authenticate": "Bearer" });
    }
    if ((file === undefined && request.path !== "/") || !mayRead()) return next();
    if (file === undefined) throw new ServiceError("not_found", "This server has no dashboard. See /openapi.json.");
    const headers = {
      "Content-Type": getMimeType(file) ?? "application/octet-stream",
      "Content-Security-Policy": POLICY,
    };
    return context.body(await readFile(file), 200, headers);
  });
}

/** A build puts the dashboard beside this code. The source has none. */
export function shippedDashboard(): string | undefined {
  const folder = fileURLToPath(new URL("dashboard", import.meta.url));
  return existsSync(folder) ? folder : undefined;
}

/** By their paths on the server. A request's path is only ever looked up here, so it can name no other file. */
function filesIn(folder: string): Map<string, string> {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
  const entries = names.map((name) => [`/${name.replaceAll(sep, "/")}`, join(folder, name)] as const);
  return new Map(entries.filter(([, file]) => statSync(file).isFile()));
}

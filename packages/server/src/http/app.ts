import { Hono } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { Refusal } from "../api/diagnostics.js";
import type { RunService } from "../service/run-service.js";
import { refusalOf, ServiceError } from "../service/service-error.js";
import { dashboard } from "./dashboard.js";
import { hasBearer, safeHeaders, sameSiteOnly } from "./guards.js";
import type { HttpEnv, Route } from "./route.js";
import { routes } from "./routes.js";

const STATUSES: Readonly<Record<Refusal["code"], ContentfulStatusCode>> = {
  bad_request: 400,
  invalid_pipeline: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  method_not_allowed: 405,
  conflict: 409,
  too_large: 413,
  not_ready: 422,
  internal: 500,
  unavailable: 503,
};

const NO_TOKEN = "Send `Authorization: Bearer TOKEN`, or open the login link that `attractor serve` printed.";

interface AppOptions {
  readonly service: RunService;
  readonly token: string;
  readonly allowedHosts: readonly string[];
  readonly dashboard?: string;
}

/** The guards and the routes, in the order in which a request meets them. */
export function createApp({ service, token, allowedHosts, dashboard: folder }: AppOptions): Hono<HttpEnv> {
  const app = new Hono<HttpEnv>();
  const add = (route: Route): void => {
    app.on(route.method, patternOf(route.path), (context) => route.respond(service, context));
  };

  app.use(safeHeaders, sameSiteOnly(allowedHosts));
  for (const route of routes) if (route.needsNoToken) add(route);
  app.route("/", dashboard(token, folder));
  app.use((context, next) => {
    if (hasBearer(context.req.header("Authorization"), token)) return next();
    context.header("WWW-Authenticate", "Bearer");
    throw new ServiceError("unauthorized", NO_TOKEN);
  });
  for (const route of routes) if (!route.needsNoToken) add(route);

  for (const path of new Set(routes.map((route) => route.path))) {
    const allowed = routes.flatMap((route) => (route.path === path ? route.method.toUpperCase() : [])).join(", ");
    app.all(patternOf(path), (context) => {
      context.header("Allow", allowed);
      throw new ServiceError("method_not_allowed", `${path} takes only ${allowed}.`);
    });
  }
  app.all("*", ({ req: { path } }) => {
    throw new ServiceError("not_found", `There is no route ${path}. /openapi.json lists them.`);
  });
  app.onError((error, context) => {
    const known = refusalOf(error);
    if (!known && !context.env.outgoing.destroyed) service.onError(error);
    const refusal = known ?? { error: error.message, code: "internal" };
    return context.json(refusal, STATUSES[refusal.code]);
  });
  return app;
}

function patternOf(path: string): string {
  return path.replace(/{(\w+)}/g, ":$1");
}

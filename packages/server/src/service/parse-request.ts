import type * as z from "zod";
import { ServiceError } from "./service-error.js";

const MOST_MISTAKES = 20;

/** Checks what was sent against a schema, and refuses it with a diagnostic for each mistake. */
export function parseRequest<Schema extends z.ZodType>(schema: Schema, request: unknown): z.output<Schema> {
  const parsed = schema.safeParse(request);
  if (parsed.success) return parsed.data;
  const diagnostics = parsed.error.issues.slice(0, MOST_MISTAKES).map(({ path, message }) => {
    const field = path.join(".");
    return { rule: "request", severity: "error", field, message: field ? `${field}: ${message}` : message } as const;
  });
  throw new ServiceError("bad_request", diagnostics.map(({ message }) => message).join("\n"), diagnostics);
}

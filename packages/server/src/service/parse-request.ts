import type * as z from "zod";
import { badFields } from "./service-error.js";

/** Checks what was sent against a schema, and refuses it with a diagnostic for each mistake. */
export function parseRequest<Schema extends z.ZodType>(schema: Schema, request: unknown): z.output<Schema> {
  const parsed = schema.safeParse(request);
  if (parsed.success) return parsed.data;
  const mistakes = parsed.error.issues.map(({ path, message }) => {
    const field = path.join(".");
    return { field, message: field ? `${field}: ${message}` : message };
  });
  throw badFields(mistakes);
}

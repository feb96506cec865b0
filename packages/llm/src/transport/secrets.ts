import { parseJson } from "../model/json.js";

/** Anything shorter is a placeholder such as "none", and hiding it would mangle messages. */
const SHORTEST_SECRET = 8;

export const isSecretName = (name: string): boolean => /auth|key|token|secret|cookie/i.test(name);

/** The keys that a request carries, in its headers or its query. */
export function secretsIn(url: URL, headers: Record<string, string>): string[] {
  return [...Object.entries(headers), ...url.searchParams]
    .filter(([name]) => isSecretName(name))
    .map(([, value]) => value.replace(/^(Bearer|Basic) /, "").trim())
    .filter((secret) => secret.length >= SHORTEST_SECRET);
}

/** A body, parsed if it is JSON, without the secrets. It is parsed first, because JSON can spell a key in many ways. */
export function redacted(body: unknown, secrets: readonly string[]): unknown {
  const value = typeof body === "string" ? (parseJson(body) ?? body) : body;
  let text = typeof value === "string" ? value : JSON.stringify(value);
  for (const secret of secrets) text = text.replaceAll(secret, "[redacted]");
  return parseJson(text) ?? text;
}

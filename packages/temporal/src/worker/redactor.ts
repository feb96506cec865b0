import { withoutSecrets } from "@attractor/pipeline/internal/driver";

/** A shorter value, such as a test database's password, is likely to stand in ordinary text too. */
const SHORTEST_SECRET = 12;

/** Takes secrets out of a text, which may be JSON, JSON within JSON, or bytes read as Latin-1. */
export function redactor(values: readonly string[]): (text: string) => string {
  const long = values.filter((value) => value.length >= SHORTEST_SECRET);
  // A bare number in JSON must stay a number.
  const secrets = long.filter((value) => !/^[\d.]+$/.test(value)).flatMap(spellingsOf);
  return (text) => withoutSecrets(text, secrets);
}

function spellingsOf(secret: string): string[] {
  const escaped = [secret, inJson(secret), inJson(inJson(secret))];
  return [...escaped, ...escaped.map((text) => Buffer.from(text).toString("latin1"))];
}

function inJson(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

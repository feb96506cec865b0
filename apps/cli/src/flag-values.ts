import { InvalidArgumentError } from "commander";

/** Gathers the uses of a flag such as `--var NAME=VALUE`. The last value of a name wins. */
export function collectPair(text: string, earlier: Readonly<Record<string, string>> = {}): Record<string, string> {
  const equals = text.indexOf("=");
  const name = text.slice(0, Math.max(equals, 0)).trim();
  if (!name) throw new InvalidArgumentError("Write it as NAME=VALUE.");
  return { ...earlier, [name]: text.slice(equals + 1) };
}

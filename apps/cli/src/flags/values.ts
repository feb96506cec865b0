import { domainProblem } from "@attractor/agent/internal";
import { parseDuration } from "@attractor/pipeline/internal/values";
import { InvalidArgumentError } from "commander";

/** Gathers the uses of a flag such as `--var NAME=VALUE`. The last value of a name wins. */
export function collectPair(text: string, earlier: Readonly<Record<string, string>> = {}): Record<string, string> {
  const equals = text.indexOf("=");
  const name = text.slice(0, Math.max(equals, 0)).trim();
  if (!name) throw new InvalidArgumentError("Write it as NAME=VALUE.");
  return { ...earlier, [name]: text.slice(equals + 1) };
}

/** Gathers the uses of a flag that may be repeated. */
export function collect(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, text];
}

/** Gathers the uses of `--allow-domain`, each of which may be a list with commas, as the attribute is. */
export function collectDomains(text: string, earlier: readonly string[] = []): string[] {
  const entries = text.split(",").map((entry) => entry.trim());
  const problem = entries.map(domainProblem).find(Boolean);
  if (problem) throw new InvalidArgumentError(problem);
  return [...earlier, ...entries];
}

/** A whole number from 1 up. */
export function parseCount(text: string): number {
  const count = /^\d+([,_]\d{3})*$/.test(text) ? Number(text.replace(/[,_]/g, "")) : 0;
  if (count < 1 || !Number.isSafeInteger(count)) throw new InvalidArgumentError("Give a whole number, 1 or more.");
  return count;
}

/** A whole number from 0 up. */
export function parseWhole(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError("Give a whole number, 0 or more.");
  return Number(text);
}

/** An amount of US dollars. */
export function parseDollars(text: string): number {
  if (!/^\$?(\d+\.?\d*|\.\d+)$/.test(text)) throw new InvalidArgumentError("Give an amount of dollars, such as 2.50.");
  return Number(text.replace("$", ""));
}

/** A time, as milliseconds. */
export function parseTime(text: string): number {
  const ms = parseDuration(text);
  if (ms === undefined) throw new InvalidArgumentError("Write a time such as 90s, 15m, 8h or 30d.");
  return ms;
}

/** Text that is not blank, as it is when a shell variable was not set. */
export function parseText(text: string): string {
  if (text.trim() === "") throw new InvalidArgumentError("It must not be blank.");
  return text;
}

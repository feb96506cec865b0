import { profileNamed } from "../profiles/profiles.js";
import type { SessionSettings } from "./session-options.js";

const LEAST_VALUES = [
  ["maxTurns", 0],
  ["maxToolRoundsPerInput", 0],
  ["maxSubagentDepth", 0],
  ["maxTokens", 1],
  ["contextWindow", 1],
  ["defaultCommandTimeoutMs", 1],
  ["maxCommandTimeoutMs", 1],
  ["loopDetectionWindow", 2],
] as const;

/** Refuses, before anything is paid for, a setting that would silently switch a limit off or fail later. */
export function checkSettings(settings: SessionSettings): void {
  for (const [name, least] of LEAST_VALUES) {
    const value = settings[name];
    if (value !== undefined && !(Number.isInteger(value) && value >= least)) {
      throw new RangeError(`${name} must be a whole number of at least ${least}, not ${value}.`);
    }
  }
  if (typeof settings.profile === "string") profileNamed(settings.profile);
}

/** A message as providers take it: they refuse one that is blank, or that holds half of a character. */
export function checkedMessage(text: string): string {
  if (typeof text !== "string" || text.trim() === "") throw new TypeError("A message must be text that is not blank.");
  return text.toWellFormed();
}

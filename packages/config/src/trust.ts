import type { Config } from "./config.js";
import { digestOfVariable, readDotenv } from "./files/dotenv.js";
import { updateRecord } from "./files/project-record.js";

/** Lets all of the project's settings hold, and the variables of its `.env` as they are now. */
export function trustProject({ places }: Config): void {
  const variables = [...readDotenv(places.project)].map(([name, { value }]) => digestOfVariable(name, value));
  updateRecord(places, () => ({ trusted: true, variables }));
}

/** Takes back the trust, and the approvals that were saved for the project. */
export function distrustProject({ places }: Pick<Config, "places">): void {
  updateRecord(places, () => ({ trusted: false, variables: [], allow: [] }));
}

/** Keeps the rules of an "always" answer, for later sessions and runs in this project. */
export function saveAllowRules({ places }: Config, rules: readonly string[]): void {
  updateRecord(places, ({ allow }) => ({ allow: [...new Set([...allow, ...rules])] }));
}

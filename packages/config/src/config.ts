import { providerKeyVariables } from "@attractor/llm/internal";
import { modelRoles } from "@attractor/pipeline/internal/values";
import type { Places } from "./project/places.js";
import type { Settings } from "./sections/index.js";

/** Environment variables, such as `process.env`. */
export type Variables = Readonly<Record<string, string | undefined>>;

/** One value as it was written, and where: a file, a variable, a flag or `default`. */
export interface Entry {
  readonly path: readonly string[];
  readonly value: unknown;
  readonly origin: string;
}

/** A variable's value, and where it was found. */
export interface FoundVariable {
  readonly value: string;
  readonly origin: string;
}

/** The settings that hold in one workspace. */
export interface Config {
  readonly settings: Settings;
  /** The values that were set, lowest layer first. A list that accumulates has an entry for each layer. */
  readonly entries: readonly Entry[];
  readonly places: Places;
  readonly trusted: boolean;
  /** The project's settings and variables that are left out until the user trusts it. */
  readonly waiting: readonly Entry[];
  /** The process's own variables, which commands inherit. Nothing from a `.env` file is among them. */
  readonly env: Variables;
  /** Those, over the `.env` files' variables: where keys are looked up. */
  readonly variables: ReadonlyMap<string, FoundVariable>;
}

/** The settings have a mistake. The message has a line for each, with its place and its remedy. */
export class SettingsError extends Error {
  override readonly name = "SettingsError";
}

/** Whether a name is that of a role with no model of its own, and so means the default model. */
export function isVacantRole(name: unknown, { roles }: Settings): boolean {
  return modelRoles.some((role) => role === name && roles[role] === undefined);
}

/** The variables that may hold a provider's key. */
export function keyVariablesOf({ settings }: Config): string[] {
  const named = Object.values(settings.providers).flatMap(({ api_key_env: variable }) => variable ?? []);
  return [...new Set([...providerKeyVariables, ...named])];
}

import { existsSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import type { AgentDefinition } from "../agents/definition.js";

/** What is known of an agent before it is started. */
export interface AgentReadiness {
  /** Why it cannot start, and what to do about that. */
  readonly problems: readonly string[];
  /** What the run says about it before the first stage. */
  readonly notes: readonly string[];
}

export interface LaunchPlace {
  /** The user's variables, with the providers' keys. */
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly cwd: string;
  readonly sandbox: "auto" | "os" | "docker" | "off";
}

/** Looks at an agent without starting it. */
export async function inspectAgent(
  name: string,
  { command, install }: AgentDefinition,
  { env, cwd }: LaunchPlace,
): Promise<AgentReadiness> {
  const folders = command.includes("/") ? [cwd] : (env.PATH ?? "").split(delimiter);
  if (folders.some((folder) => existsSync(resolve(folder, command)))) return { problems: [], notes: [] };
  const remedy = install ? ` Install it with \`${install}\`.` : "";
  return { problems: [`The agent ${name} needs the program ${command}, which was not found.${remedy}`], notes: [] };
}

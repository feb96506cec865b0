import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client } from "@attractor/llm";
import { Store } from "@attractor/store";
import { secretValues } from "../stages/memory/secrets.js";
import { type Git, gitWith } from "../workspace/git.js";
import type { RunServices } from "./options.js";

/** Whoever has its value can have the server run any command. */
const SERVER_TOKEN_VARIABLE = "ATTRACTOR_TOKEN";

/** A run's services, with their defaults filled in. */
export interface Host extends RunServices {
  readonly store: Store;
  readonly client: Client;
  /** Without the keys of model providers, and without the server's token. */
  readonly env: Readonly<Record<string, string | undefined>>;
  /** The values of the variables that are secret, those keys included. */
  readonly secrets: readonly string[];
  readonly git: Git;
  /** Closes the store, if it was opened for this run. */
  close(): void;
}

export async function openHost(services: RunServices): Promise<Host> {
  const { store: given = mkdtempSync(join(tmpdir(), "attractor-")), env: variables = process.env } = services;
  const client = services.client ?? Client.fromEnv(variables);
  const keys = new Set([...client.keyVariables, SERVER_TOKEN_VARIABLE]);
  const env = Object.fromEntries(Object.entries(variables).filter(([name]) => !keys.has(name)));
  const store = typeof given === "string" ? await Store.open(given) : given;
  const secrets = secretValues(variables, client.keyVariables);
  return { ...services, store, client, env, secrets, git: gitWith(env), close: () => store !== given && store.close() };
}

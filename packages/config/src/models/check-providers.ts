import { knownProviders } from "@attractor/llm";
import type { Config } from "../config.js";
import { askProvider, type ProviderAnswer } from "./ask-provider.js";
import { createClient } from "./create-client.js";

/** Asks every provider that was set up, and Ollama even if it was not. */
export async function checkProviders(config: Config): Promise<(ProviderAnswer & { isConfigured: boolean })[]> {
  const client = createClient(config);
  const { providers } = config.settings;
  const configured = new Set([...client.configuredProviders, ...Object.keys(providers)]);
  const answers = [...new Set([...configured, "ollama"])].map(async (provider) => {
    const variable = providers[provider]?.api_key_env ?? knownProviders[provider]?.keyVariables[0];
    const answer = client.providers.includes(provider)
      ? await askProvider(client, provider)
      : { provider, problem: `It has no key: set ${variable}.` };
    return { ...answer, isConfigured: configured.has(provider) };
  });
  return Promise.all(answers).finally(() => client.close());
}

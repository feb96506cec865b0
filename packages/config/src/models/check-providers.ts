import type { Config } from "../config.js";
import { askProvider, type ProviderAnswer } from "./ask-provider.js";
import { createClient, lackingVariable } from "./create-client.js";

/** Asks every provider that was set up, and Ollama even if it was not. */
export async function checkProviders(config: Config): Promise<(ProviderAnswer & { isConfigured: boolean })[]> {
  const client = createClient(config);
  const { providers } = config.settings;
  const configured = new Set([...client.configuredProviders, ...Object.keys(providers)]);
  const answers = [...new Set([...configured, "ollama"])].map(async (provider) => {
    const answer = client.providers.includes(provider)
      ? await askProvider(client, provider)
      : { provider, problem: `It is not ready: set ${lackingVariable(config, provider)}.` };
    return { ...answer, isConfigured: configured.has(provider) };
  });
  return Promise.all(answers).finally(() => client.close());
}

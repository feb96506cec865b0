import type { Config } from "@attractor/config";
import { type Client, SDKError } from "@attractor/llm";
import { createClient, lackingVariable } from "./create-client.js";

/** What a provider offers now, or why it did not say. */
export interface ProviderAnswer {
  readonly provider: string;
  readonly models?: readonly string[];
  readonly problem?: string;
}

/** Asks a provider for its models, which costs nothing and tries its address and its key. */
export async function askProvider(client: Client, provider: string, patienceMs = 10_000): Promise<ProviderAnswer> {
  const abortSignal = AbortSignal.timeout(patienceMs);
  try {
    return { provider, models: await client.listModels(provider, { abortSignal }) };
  } catch (error) {
    if (abortSignal.aborted) return { provider, problem: `No answer came in ${patienceMs / 1000} seconds.` };
    if (error instanceof SDKError) return { provider, problem: error.message };
    throw error;
  }
}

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

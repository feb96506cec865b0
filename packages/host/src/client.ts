import { type Config, expandAll, type Settings } from "@attractor/config";
import { Client, type Endpoint, knownProviders, type NamedModel, type Prices } from "@attractor/llm";
import { modelRoles } from "@attractor/pipeline/internal/values";

/** A client for the configured providers, which knows the named models and the roles that have a model. */
export function createClient(config: Config): Client {
  const env = Object.fromEntries([...config.variables].map(([name, { value }]) => [name, value]));
  return Client.fromEnv(env, {
    endpoints: endpointsOf(config),
    models: namedModels(config.settings),
    prices: pricesOf(config.settings),
    connection: { transport: "http" },
  });
}

/** The variable for want of which a provider is not among a client's. */
export function missingVariable({ settings }: Config, provider: string): string | undefined {
  const known = knownProviders[provider];
  return settings.providers[provider]?.api_key_env ?? (known?.baseUrl ? known.keyVariables[0] : known?.urlVariable);
}

function endpointsOf(config: Config): Record<string, Endpoint> {
  return Object.fromEntries(
    Object.entries(config.settings.providers).map(([name, provider]): [string, Endpoint] => [
      name,
      {
        type: provider.type,
        baseUrl: provider.base_url,
        keyVariable: provider.api_key_env,
        defaultHeaders: provider.headers && expandAll(provider.headers, config, ["providers", name, "headers"]),
        maxConcurrency: provider.max_concurrency,
        timeout: { streamReadMs: provider.timeout },
      },
    ]),
  );
}

function namedModels({ models, roles }: Settings): Record<string, NamedModel> {
  const named = new Map<string, NamedModel>();
  for (const [name, { model = name, provider, temperature, ...rest }] of Object.entries(models)) {
    const limits = { maxTokens: rest.max_output_tokens, contextWindow: rest.context_window };
    named.set(name, { model, provider, temperature, reasoningEffort: rest.effort, ...limits });
  }
  for (const role of modelRoles) {
    const model = roles[role];
    if (model !== undefined) named.set(role, named.get(model) ?? { model });
  }
  return Object.fromEntries(named);
}

function pricesOf({ prices }: Settings): Record<string, Prices> {
  return Object.fromEntries(
    Object.entries(prices).map(([model, { input, output, cache_read, cache_write }]): [string, Prices] => [
      model,
      {
        inputCostPerMillion: input,
        outputCostPerMillion: output,
        cacheReadCostPerMillion: cache_read,
        cacheWriteCostPerMillion: cache_write,
      },
    ]),
  );
}

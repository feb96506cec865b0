import type { Config } from "@attractor/config";
import { getModelInfo, listModels, type ModelInfo } from "@attractor/llm";
import { createClient } from "./create-client.js";

/** The user's named models and then the catalog's. With `text`, those whose provider, id or alias has it in it. */
export function findModels(config: Config, text?: string): Partial<ModelInfo>[] {
  const own = [...createClient(config).models]
    .filter(([name, { model, provider }]) => mentions([name, model, provider], text))
    .map(([name, { model, provider, contextWindow, ...tuning }]) => {
      const info = getModelInfo(model, provider);
      return {
        ...info,
        ...tuning,
        id: info?.id ?? model,
        provider: provider ?? info?.provider,
        contextWindow: contextWindow ?? info?.contextWindow,
        aliases: [name],
      };
    });
  return [...own, ...listModels().filter(({ provider, id, aliases }) => mentions([provider, id, ...aliases], text))];
}

/** Whether one of the names has the text in it, in any case. */
export function mentions(names: readonly (string | undefined)[], text = ""): boolean {
  return names.some((name) => name?.toLowerCase().includes(text.toLowerCase()));
}

/** The user's named models, and then the catalog's for each provider that has a key. */
export function usableModelNames(config: Config): string[] {
  const { models, configuredProviders } = createClient(config);
  return [...models.keys(), ...configuredProviders.flatMap((provider) => listModels(provider).map(({ id }) => id))];
}

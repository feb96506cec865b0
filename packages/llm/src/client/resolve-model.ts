import { getModelInfo } from "../catalog/catalog.js";
import { ConfigurationError } from "../errors/errors.js";
import type { ModelReference } from "../model/request.js";
import { knownProvider, knownProviders } from "../providers/known-providers.js";

/** What a client has to choose from. */
export interface Routes {
  providers: readonly string[];
  defaultProvider: string | undefined;
  /** The caller named the default, so it also takes models whose own provider is missing, as a gateway does. */
  defaultIsChosen: boolean;
  /** The key variable of each endpoint that is left out for want of it. */
  lacking?: ReadonlyMap<string, string>;
}

const FAMILIES: [RegExp, string][] = [
  [/^ft:/, "openai"],
  [/^[^/:]+:[^/:]+$/, "ollama"],
  [/^claude-/, "anthropic"],
  [/^(gpt-|chatgpt-|o\d(-|$))/, "openai"],
  [/^(models\/)?gemini-/, "gemini"],
  [/^grok-/, "xai"],
];

function homeOf(model: string, { providers, defaultIsChosen }: Routes): string | undefined {
  const isRouted = !defaultIsChosen && /^(?!models\/)[\w-]+\//.test(model);
  const available =
    providers.find((provider) => getModelInfo(model, provider)) ??
    providers.find((provider) => isRouted && provider === "openrouter");
  return available ?? getModelInfo(model)?.provider ?? FAMILIES.find(([pattern]) => pattern.test(model))?.[1];
}

function missingProvider(provider: string, model: string, { providers, lacking }: Routes): ConfigurationError {
  const known = knownProvider(provider);
  const variable =
    lacking?.get(provider) ?? (known?.baseUrl && !known.local ? known.keyVariables[0] : known?.urlVariable);
  if (variable) return new ConfigurationError(`The model "${model}" needs the provider ${provider}: set ${variable}.`);
  const names = [...new Set([...providers, ...Object.keys(knownProviders)])].join(", ");
  return new ConfigurationError(`Unknown provider "${provider}". The providers are: ${names}.`);
}

export function resolveModel({ model, provider: named }: ModelReference, routes: Routes): Required<ModelReference> {
  if (typeof model !== "string" || model.trim() === "") {
    throw new ConfigurationError('No model was given. Name one, such as "sonnet".');
  }
  const home = named ?? homeOf(model, routes);
  const takesDefault = home === undefined || (!named && routes.defaultIsChosen && !routes.providers.includes(home));
  const provider = takesDefault ? routes.defaultProvider : home;
  if (provider === undefined) {
    throw new ConfigurationError(
      `No provider is known for the model "${model}", and there is no default. ` +
        "Name its provider, or set a key such as ANTHROPIC_API_KEY, OPENAI_API_KEY or GEMINI_API_KEY.",
    );
  }
  if (!routes.providers.includes(provider)) throw missingProvider(provider, model, routes);
  const info = getModelInfo(model, provider);
  return { provider, model: info?.aliases.includes(model) ? info.id : model };
}

import { getModelInfo } from "../catalog/catalog.js";
import { knownProvider, knownProviders } from "../catalog/known-providers.js";
import { ConfigurationError } from "../errors/errors.js";
import type { ModelReference, Request } from "../model/request.js";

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

function providerOf(model: string, { providers, defaultIsChosen }: Routes): string | undefined {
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
  const own = named ?? providerOf(model, routes);
  const takesDefault = own === undefined || (!named && routes.defaultIsChosen && !routes.providers.includes(own));
  const provider = takesDefault ? routes.defaultProvider : own;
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

/** The settings that go with a model's name. A request's own take precedence. */
export type ModelTuning = Pick<Request, "temperature" | "maxTokens" | "reasoningEffort" | "contextWindow">;

/** What a name of the caller's own, such as `fast`, stands for. */
export interface NamedModel extends ModelReference, ModelTuning {}

/** A request for a name, as a request for its model. */
export function withNamedModel<T extends ModelReference & ModelTuning>(request: T, named: NamedModel | undefined): T {
  if (!named) return request;
  return {
    ...request,
    model: named.model,
    provider: named.provider ?? request.provider,
    temperature: request.temperature ?? named.temperature,
    maxTokens: request.maxTokens ?? named.maxTokens,
    reasoningEffort: request.reasoningEffort ?? named.reasoningEffort,
    contextWindow: request.contextWindow ?? named.contextWindow,
  };
}

import type { ProviderAdapter } from "../model/provider-adapter.js";
import type { ConnectionOptions } from "../transport/connection-options.js";
import { AnthropicAdapter } from "./anthropic/anthropic-adapter.js";
import { GeminiAdapter } from "./gemini/gemini-adapter.js";
import { KNOWN_PROVIDERS } from "./known-providers.js";
import { OllamaAdapter } from "./ollama/ollama-adapter.js";
import { OpenAIAdapter } from "./openai/openai-adapter.js";
import { OpenAICompatibleAdapter } from "./openai-compatible/openai-compatible-adapter.js";
import { isPresetName } from "./openai-compatible/presets.js";

/** Environment variables, such as `process.env`. */
export type Environment = Readonly<Record<string, string | undefined>>;

/** Options for the adapters that are made from the environment: for all of them, or by provider. */
export type ConnectionOverrides =
  Omit<ConnectionOptions, "apiKey" | "baseUrl"> | ((provider: string) => ConnectionOptions | undefined);

type Read = (...names: readonly string[]) => string | undefined;

/** As in Ollama's own client, the scheme and the port may be left out, and "any address" means this machine. */
function ollamaUrl(host: string): string {
  const [, scheme, name, port, path] = /^(\w+:\/\/)?(\[.*\]|[^:/]*)(:\d+)?(.*)$/.exec(host) ?? [];
  const address = !name || name === "0.0.0.0" ? "127.0.0.1" : name === "[::]" ? "[::1]" : name;
  return `${scheme ?? "http://"}${address}${port ?? (scheme ? "" : ":11434")}${path}`;
}

function createAdapter(name: string, options: ConnectionOptions, read: Read): ProviderAdapter {
  if (isPresetName(name)) return new OpenAICompatibleAdapter({ ...options, preset: name });
  switch (name) {
    case "anthropic": {
      const authToken = read("ANTHROPIC_AUTH_TOKEN");
      return new AnthropicAdapter({
        ...options,
        authToken,
        apiKey: options.apiKey === authToken ? undefined : options.apiKey,
      });
    }
    case "openai":
      return new OpenAIAdapter({ ...options, organization: read("OPENAI_ORG_ID"), project: read("OPENAI_PROJECT_ID") });
    case "gemini":
      return new GeminiAdapter(options);
    default: {
      const contextWindow = Number(read("OLLAMA_CONTEXT_LENGTH")) || undefined;
      return new OllamaAdapter({ ...options, baseUrl: options.baseUrl && ollamaUrl(options.baseUrl), contextWindow });
    }
  }
}

/** The providers that can be used, and the first of those that a variable speaks of. */
export function providersFromEnv(env: Environment, overrides: ConnectionOverrides = {}) {
  const read: Read = (...names) => names.map((name) => env[name]?.trim()).find(Boolean);
  const proxy = {
    http: read("http_proxy", "HTTP_PROXY"),
    https: read("https_proxy", "HTTPS_PROXY"),
    noProxy: read("no_proxy", "NO_PROXY"),
  };
  const providers: Record<string, ProviderAdapter> = {};
  let first: string | undefined;
  for (const [name, known] of Object.entries(KNOWN_PROVIDERS)) {
    const options: ConnectionOptions = {
      apiKey: read(...known.keyVariables),
      baseUrl: read(known.urlVariable, ...(name === "gemini" ? ["GOOGLE_GEMINI_BASE_URL"] : [])),
      proxy,
      ...(typeof overrides === "function" ? overrides(name) : overrides),
    };
    const isNamed = Boolean(known.local || !known.baseUrl ? options.baseUrl : options.apiKey);
    if (isNamed || known.local) providers[name] = createAdapter(name, options, read);
    if (isNamed) first ??= name;
  }
  return { providers, first };
}

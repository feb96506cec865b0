import type { ProviderAdapter } from "../model/provider-adapter.js";
import type { ConnectionOptions } from "../transport/connection-options.js";
import { AnthropicAdapter } from "./anthropic/anthropic-adapter.js";

/** Environment variables, such as `process.env`. */
export type Environment = Readonly<Record<string, string | undefined>>;

export function providersFromEnv(env: Environment): { providers: Record<string, ProviderAdapter>; first?: string } {
  const options: ConnectionOptions = { apiKey: env.ANTHROPIC_API_KEY, baseUrl: env.ANTHROPIC_BASE_URL || undefined };
  return options.apiKey
    ? { providers: { anthropic: new AnthropicAdapter(options) }, first: "anthropic" }
    : { providers: {} };
}

import type { ProviderAdapter } from "../model/provider-adapter.js";

/** Environment variables, such as `process.env`. */
export type Environment = Readonly<Record<string, string | undefined>>;

export function providersFromEnv(_env: Environment): { providers: Record<string, ProviderAdapter>; first?: string } {
  return { providers: {} };
}

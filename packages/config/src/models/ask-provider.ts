import { type Client, SDKError } from "@attractor/llm";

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

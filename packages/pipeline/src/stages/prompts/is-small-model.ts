import { profiles } from "@attractor/agent";
import { profileFor } from "@attractor/agent/internal";
import type { Client, ModelReference } from "@attractor/llm";

/** Whether the agent gives this model its compact profile. Then its prompts get tighter constraints too. */
export async function isSmallModel(client: Client, reference: ModelReference, signal: AbortSignal): Promise<boolean> {
  const { provider, model } = client.resolve(reference);
  const window = await client.contextWindow(reference, { abortSignal: signal });
  return profileFor(provider, model, window) === profiles.compact;
}

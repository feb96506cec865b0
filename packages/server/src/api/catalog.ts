import { profiles } from "@attractor/agent";
import { type Client, getModelInfo, listModels } from "@attractor/llm";
import * as z from "zod";

export const modelRow = z.object({
  id: z.string(),
  provider: z.string().optional(),
  displayName: z.string().optional(),
  aliases: z.array(z.string()),
  contextWindow: z.number().optional(),
  inputCostPerMillion: z.number().optional(),
  outputCostPerMillion: z.number().optional(),
  available: z.boolean().describe("The server has a key or an address for its provider"),
});

export const toolRow = z.object({
  name: z.string(),
  description: z.string(),
  parameters: z.record(z.string(), z.unknown()).describe("A JSON Schema"),
  risk: z.string(),
  profiles: z.array(z.string()).describe("The families of models that get it"),
});

export const readyMadeRow = z.object({
  name: z.string(),
  description: z.string(),
  deliverables: z.string(),
  inputs: z.array(z.object({ name: z.string(), description: z.string(), default: z.string().optional() })).readonly(),
});

/** A pipeline that ships with Attractor, and that a request may name. */
export type ReadyMadeRow = z.infer<typeof readyMadeRow>;
/** A model of the catalog, or one that the settings name. */
export type ModelRow = z.infer<typeof modelRow>;
/** A built-in tool that models may be given. */
export type ToolRow = z.infer<typeof toolRow>;

export function modelsOf(client: Client): ModelRow[] {
  const named = [...client.models].map(([name, { model, provider, contextWindow }]) => {
    const info = getModelInfo(model, provider);
    const known = { provider: provider ?? info?.provider, contextWindow: contextWindow ?? info?.contextWindow };
    return { ...info, ...known, id: info?.id ?? model, aliases: [name] };
  });
  return [...named, ...listModels()].map((model) => ({
    ...model,
    available: client.providers.includes(model.provider ?? client.defaultProvider ?? ""),
  }));
}

export function builtInTools(): ToolRow[] {
  const all = Object.values(profiles);
  return [...new Set(all.flatMap(({ tools }) => tools))].map((tool) => {
    const { name, description, parameters, risk } = tool;
    const given = all.filter(({ tools }) => tools.includes(tool)).map(({ id }) => id);
    return { name, description, parameters, risk, profiles: given };
  });
}

import { profiles } from "@attractor/agent";
import { type Client, getModelInfo, listModels } from "@attractor/llm";
import type { ModelRow, ToolRow } from "../api/catalog.js";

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

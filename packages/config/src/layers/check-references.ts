import { getModelInfo, knownProviders, listModels } from "@attractor/llm";
import { createSuggester, modelRoles } from "@attractor/pipeline/internal/values";
import type { Settings } from "../sections/settings.js";
import { type Mistake, nearest } from "./check-settings.js";

/** The mistakes that show only when all the layers are together. `awaited` are the providers that wait for trust. */
export function referenceMistakes(settings: Settings, awaited: readonly string[]): Mistake[] {
  return [...providerMistakes(settings, awaited), ...nameMistakes(settings)];
}

/** For the files' settings. An address from a variable may be another program's, and is checked when it is used. */
export function addressMistakes({ providers }: Settings): Mistake[] {
  const types = Object.keys(knownProviders);
  return Object.entries(providers).flatMap(([name, { type = name, base_url: url }]) => {
    if (url !== undefined) {
      const isValid = type === "ollama" || (/^https?:\/\//i.test(url) && URL.canParse(url));
      return isValid
        ? []
        : [{ path: ["providers", name, "base_url"], complaint: "must start with http:// or https://" }];
    }
    if (types.includes(name) || (types.includes(type) && knownProviders[type]?.baseUrl)) return [];
    const meant = nearest(name, types);
    const complaint = `needs a base_url.${meant ? ` Or did you mean providers.${meant}?` : ""}`;
    return [{ path: ["providers", name], complaint }];
  });
}

function providerMistakes({ provider, providers, models }: Settings, awaited: readonly string[]): Mistake[] {
  const names = [...new Set([...Object.keys(providers), ...awaited, ...Object.keys(knownProviders)])];
  const uses = [
    { path: ["provider"], used: provider },
    ...Object.entries(models).map(([name, model]) => ({ path: ["models", name, "provider"], used: model.provider })),
  ];
  return uses.flatMap(({ path, used }) => {
    if (used === undefined || names.includes(used)) return [];
    const meant = nearest(used, names);
    const remedy = meant ? `Did you mean "${meant}"?` : `The providers are: ${names.join(", ")}`;
    return [{ path, complaint: `is "${used}", and there is no such provider. ${remedy}` }];
  });
}

/** Any text may be a model's id, so only one that is a slip away from an alias or a name of the user's own is a mistake. */
function nameMistakes({ model, provider, models, agents, roles }: Settings): Mistake[] {
  const names = Object.keys(models);
  const uses = [
    { path: ["model"], used: provider === undefined ? model : undefined },
    ...Object.entries(roles).map(([role, used]) => ({ path: ["roles", role], used })),
  ];
  const slips = uses.flatMap(({ path, used }) => {
    if (
      used === undefined ||
      names.includes(used) ||
      Object.hasOwn(agents, used) ||
      getModelInfo(used) ||
      /[\d:/]/.test(used)
    )
      return [];
    const meant = createSuggester([...names, ...listModels().flatMap(({ aliases }) => aliases)])(used);
    return meant ? [{ path, complaint: `is "${used}", and there is no such model. Did you mean "${meant}"?` }] : [];
  });
  const isRole = (name: string | undefined): boolean => modelRoles.some((role) => role === name);
  const chains = Object.entries(models).flatMap(([name, { model: id = name }]) => {
    if (isRole(name))
      return [{ path: ["models", name], complaint: `has a role's name. Rename it, and set roles.${name}` }];
    const isChained = id !== name && names.includes(id) && (models[id]?.model ?? id) !== id;
    return isChained
      ? [{ path: ["models", name, "model"], complaint: `must be a model's id, not the name "${id}"` }]
      : [];
  });
  const loops = Object.entries(roles)
    .filter(([, used]) => isRole(used))
    .map(([role]) => ({ path: ["roles", role], complaint: "must name a model, not a role" }));
  return [...slips, ...chains, ...loops];
}

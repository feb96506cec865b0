// Maps a stage's model and effort onto what an agent's session offers.
import type { SessionConfigOption, SessionConfigSelectOption } from "@agentclientprotocol/sdk";
import { getModelInfo } from "@attractor/llm";
import type { AgentChoice, AgentUse } from "@attractor/pipeline/internal";
import type { AgentDefinition } from "../agents/definition.js";
import type { AgentConnection, Program } from "./connection.js";

const CHOICES_SHOWN = 40;

/** What a stage wants of a session. */
export interface SessionChoices extends Pick<AgentChoice, "model" | "isFallback"> {
  readonly effort?: string;
}

/** The agent does not offer a model or an effort. The message lists what it does. */
export class NotOffered extends Error {
  override readonly name = "NotOffered";
}

/** A node's effort is for its work, and not for those who judge it or learn from it. */
export function wantedBy({ choice, node, role }: Pick<AgentUse, "choice" | "node" | "role">): SessionChoices {
  const effort = role === "judge" || role === "extractor" ? undefined : node.llm.reasoningEffort;
  return { model: choice.model, isFallback: choice.isFallback, effort };
}

/** An agent that takes its model as a flag has no list, so a default that is another vendor's is told by the catalog. */
export function withModelFlag(definition: AgentDefinition, { model, isFallback }: SessionChoices): AgentDefinition {
  const { modelFlag, provider, args = [] } = definition;
  if (modelFlag === undefined || model === undefined) return definition;
  const known = getModelInfo(model, provider);
  return isFallback && !known ? definition : { ...definition, args: [...args, modelFlag, known?.id ?? model] };
}

/** Sets the session's mode, model and effort, and resolves to the model that then answers, if that is known. */
export async function configure(
  connection: AgentConnection,
  { name, definition }: Program,
  { model, isFallback, effort }: SessionChoices,
): Promise<string | undefined> {
  const optionFor = (category: string): SessionConfigOption | undefined =>
    connection.options.find((option) => option.category === category || option.id === category);

  async function choose(category: string, what: string, wanted: string, isNeeded = true): Promise<void> {
    const option = optionFor(category);
    const choices = choicesOf(option);
    const found = match(choices, wanted);
    if (option && found)
      return found.value === option.currentValue ? undefined : connection.setOption(option.id, found.value);
    if (!isNeeded) return;
    const values = choices.slice(0, CHOICES_SHOWN).map(({ value }) => value);
    const more = choices.length > values.length ? `, and ${choices.length - values.length} more` : "";
    const offer = values.length > 0 ? `It offers: ${values.join(", ")}${more}.` : `It offers no choice of ${what}.`;
    throw new NotOffered(`The agent ${name} has no ${what} "${wanted}". ${offer}`);
  }

  const { mode, modelFlag } = definition;
  if (mode !== undefined && !connection.modes) await choose("mode", "mode", mode);
  else if (mode !== undefined && connection.modes?.currentModeId !== mode) await connection.setMode(mode);
  if (model !== undefined && modelFlag === undefined) await choose("model", "model", model, !isFallback);
  // The efforts on offer follow from the model.
  if (effort !== undefined) await choose("thought_level", "reasoning_effort", effort);
  const current = optionFor("model")?.currentValue;
  if (typeof current === "string") return current;
  return isFallback ? undefined : model;
}

function choicesOf(option: SessionConfigOption | undefined): SessionConfigSelectOption[] {
  if (option?.type !== "select") return [];
  return option.options.flatMap((entry) => ("options" in entry ? entry.options : entry));
}

/** By its value, by its name, without its provider, or as the catalog knows it. */
function match(choices: readonly SessionConfigSelectOption[], wanted: string): SessionConfigSelectOption | undefined {
  const known = getModelInfo(wanted)?.id;
  return (
    choices.find(({ value }) => value === wanted) ??
    choices.find(({ name }) => name.toLowerCase() === wanted.toLowerCase()) ??
    choices.find(({ value }) => withoutProvider(value) === wanted) ??
    choices.find(({ value }) => known !== undefined && getModelInfo(withoutProvider(value))?.id === known)
  );
}

export function withoutProvider(model: string): string {
  return model.slice(model.indexOf("/") + 1);
}

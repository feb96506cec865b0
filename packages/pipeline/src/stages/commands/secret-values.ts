import { isDeepStrictEqual } from "node:util";
import { mapStrings, masksIn } from "@attractor/agent/internal";
import { type Context, ITEM_NAMES_KEY, isItemKey } from "../../engine/context.js";
import { isListKey } from "../../language/graph/for-each.js";
import type { StageContext } from "../context/stage-context.js";

// A run's context and inputs hold masks, as its journal does. Here the values are put back for whoever needs them.

/** The run goes on once the value can be had. */
export class MissingSecretError extends Error {
  override readonly name = "MissingSecretError";
}

type Holder = Pick<StageContext, "pipeline" | "trails" | "order" | "context" | "settings" | "masker">;

/** The text of the context value `key`, for a command that names it as `$name`. It throws if that would be a mask. */
export function valueForCommand(stage: Holder, key: string, name: string, text: string): string {
  const masks = masksIn(text);
  if (masks.length === 0) return text;
  const genuine = genuineMasks(stage, key);
  // A model has copied the others. In prose they stay, since a summary for a pull request must not gain a secret.
  const copied = /\s/.test(text.trim()) ? [] : masks.filter((mask) => !genuine.includes(mask));
  const withheld = copied.find((mask) => !stage.masker.isInWorkspace(mask));
  if (withheld) {
    const why = `it holds ${withheld}, which a stage wrote as text and is only a secret's mask`;
    throw new Error(`the command cannot be given $${name}, as ${why}. Have the command read the secret itself`);
  }
  return unmasked(stage, name, text, [...genuine, ...copied]);
}

/** The stage's variables, with the secrets that the run was given in them. */
export function variablesForCommand(stage: Holder & Pick<StageContext, "variables">): Record<string, string> {
  const { masks = [] } = stage.settings;
  const entries = Object.entries(stage.variables).map(([name, text]) => [name, unmasked(stage, name, text, masks)]);
  return Object.fromEntries(entries);
}

/** The context as a program's own handler gets it. */
export function contextForHandler(stage: Holder): Context {
  const restore = (key: string, text: string): string =>
    masksIn(text).length === 0 ? text : stage.masker.unmask(text, genuineMasks(stage, key));
  const context = new Map(stage.context);
  for (const [key, value] of context) {
    if (key !== ITEM_NAMES_KEY && holdsMask(value))
      context.set(
        key,
        mapStrings(value, (text) => restore(key, text)),
      );
  }
  return context;
}

const searched = new WeakMap<object, boolean>();

/** A list is searched once, and not again for each of its items. */
function holdsMask(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return typeof value === "string";
  const holds = searched.get(value) ?? masksIn(JSON.stringify(value)).length > 0;
  searched.set(value, holds);
  return holds;
}

/** The masks in a context value that we put in place of a real value. Anybody can write one that only looks so. */
function genuineMasks(stage: Holder, key: string): readonly string[] {
  const { pipeline, trails, order, context, settings } = stage;
  if (isItemKey(context, key)) {
    const lists = [...context.keys()].filter((other) => isListKey(pipeline, other) && !isItemKey(context, other));
    return lists.flatMap((list) => genuineMasks(stage, list));
  }
  return [...pipeline.nodes.keys()]
    .flatMap((id) => {
      const { masks = [], outcome } = trails.latest(id, order.cursor) ?? {};
      return isDeepStrictEqual(outcome?.contextUpdates?.[key], context.get(key)) ? masks : [];
    })
    .concat(pipeline.variables[key] === context.get(key) ? (settings.masks ?? []) : []);
}

function unmasked({ masker }: Holder, name: string, text: string, masks: readonly string[]): string {
  const missing = masksIn(text).find((mask) => masks.includes(mask) && masker.valueFor(mask) === undefined);
  if (missing === undefined) return masker.unmask(text, masks);
  throw new MissingSecretError(
    `A command needs $${name}, which holds ${missing}. Secrets are not stored, and that one is not to be found now. ` +
      "Set the variable or bring back the file that it names, or fork the run from the stage that printed it.",
  );
}

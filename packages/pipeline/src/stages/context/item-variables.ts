import { asText, type Context } from "../../engine/context.js";
import { boundItems, fieldsOf } from "../../engine/items.js";
import { environmentName } from "../../language/graph/command-variables.js";
import { controlsPrograms } from "../../language/text/program-variables.js";

/** An item, or a field of one, as a command reads it. */
export interface ItemVariable {
  readonly name: string;
  readonly text: string;
  /** The item's own name. */
  readonly item: string;
}

/** What is set whether or not a command names it, since a script that it starts may. The system limits the sum. */
const MAX_UNNAMED_BYTES = 120_000;

/** `item` and `item_path`, for each item that a context holds. A list is data, so none decides how a program runs. */
export function itemVariables(context: Context): ItemVariable[] {
  const items = boundItems(context);
  const fields = items.flatMap(([item, value]) =>
    Object.entries(fieldsOf(value) ?? {}).map(([field, held]) => ({
      name: environmentName(`${item}_${field}`),
      text: asText(held),
      item,
    })),
  );
  const whole = items.map(([item, value]) => ({ name: item, text: asText(value), item }));
  return [...fields, ...whole].filter(({ name }) => !controlsPrograms(name));
}

/** Those that fit into any command's environment, the shortest first. */
export function itemEnvironment(context: Context): Record<string, string> {
  let bytes = 0;
  const fitting = [...new Map(itemVariables(context).map(({ name, text }) => [name, text]))]
    .sort(([, a], [, b]) => a.length - b.length)
    .filter(([name, text]) => {
      bytes += Buffer.byteLength(name + text);
      return bytes <= MAX_UNNAMED_BYTES && !text.includes("\0");
    });
  return Object.fromEntries(fitting);
}

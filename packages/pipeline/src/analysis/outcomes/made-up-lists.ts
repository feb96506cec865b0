// The lists that stand in for those which a command or a model would find.
import type { Context } from "../../engine/context.js";
import { itemText } from "../../engine/items.js";
import type { Outcome } from "../../engine/outcome.js";
import { expandVariables } from "../../language/graph/expand-variables.js";
import { itemNodes } from "../../language/graph/for-each.js";
import type { Pipeline, PipelineNode } from "../../language/graph/pipeline.js";
import type { Assignment } from "./assignments.js";

/** Text that no `for_each` takes for a list. */
const BROKEN_LIST = '["';

/** Lists of one item, of none and of two, with each kind of item in each place, and one that cannot be read. */
export function shortLists(pipeline: Pipeline, fan: PipelineNode, kinds: readonly Assignment[]): Outcome["list"][] {
  const listOf = (...chosen: Assignment[]): unknown[] => madeUpList(pipeline, fan, chosen);
  const pairs = kinds.flatMap((first, index) => kinds.slice(index).map((second) => listOf(first, second)));
  return [...kinds.map((kind) => listOf(kind)), [], ...pairs, BROKEN_LIST];
}

/** An item of each kind. A kind gives the values that conditions are to see in the item or its fields. */
export function madeUpList(pipeline: Pipeline, fan: PipelineNode, kinds: readonly Assignment[]): unknown[] {
  const { as } = fan.parallel;
  const shown = fieldsInPrompts(pipeline, fan);
  return kinds.map((kind, index) => {
    const label = `${as}-${index + 1}`;
    const tested = Object.entries(kind).flatMap(([key, value]): [string, string][] =>
      key === as ? [] : [[key.slice(as.length + 1), value]],
    );
    if (tested.length === 0 && (as in kind || shown.length === 0)) return kind[as] ?? label;
    const fields = [...shown.map((field): [string, string] => [field, `${field}-${index + 1}`]), ...tested];
    return nested([["label", label], ...fields]);
  });
}

/** A value that was made up to meet a condition such as `context.last=$item` has to be the item itself. */
export function withItemValues(outcome: Outcome, context: Context): Outcome {
  const updates = Object.entries(outcome.contextUpdates ?? {});
  if (!updates.some(([, value]) => typeof value === "string" && value.includes("$"))) return outcome;
  const filled = (value: unknown): unknown =>
    typeof value === "string" ? expandVariables(value, (name) => itemText(context, name)) : value;
  return { ...outcome, contextUpdates: Object.fromEntries(updates.map(([key, value]) => [key, filled(value)])) };
}

function fieldsInPrompts({ nodes }: Pipeline, fan: PipelineNode): string[] {
  const prefix = `${fan.parallel.as}.`;
  const prompts = Array.from(itemNodes(nodes, fan), (id) => nodes.get(id)?.prompt).join("\n");
  const names = Array.from(prompts.matchAll(/\$\{([\w.]+)\}/g), ([, name = ""]) => name);
  return names.filter((name) => name.startsWith(prefix)).map((name) => name.slice(prefix.length));
}

/** An object with a value at each dotted path. */
function nested(fields: readonly (readonly [path: string, value: string])[]): Record<string, unknown> {
  const heads = new Set(fields.map(([path]) => path.split(".", 1).join()));
  return Object.fromEntries(
    Array.from(heads, (head) => {
      const inner = fields.flatMap(([path, value]) =>
        path.startsWith(`${head}.`) ? [[path.slice(head.length + 1), value] as const] : [],
      );
      return [head, inner.length > 0 ? nested(inner) : fields.findLast(([path]) => path === head)?.[1]];
    }),
  );
}

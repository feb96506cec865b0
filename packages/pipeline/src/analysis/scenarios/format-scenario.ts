import type { Scenario } from "./scenario.js";

const LINE_LENGTH = 110;

/** A scenario as a person would write it in TOML: a line for each stage, with small tables inline. */
export function formatScenario({ stages, answers, items = {}, landings, expect, ...inputs }: Scenario): string {
  const ofItems = Object.entries(items).flatMap(([label, script]) =>
    Object.entries(script).map(([part, table]) => [`items.${keyOf(label)}.${part}`, table] as const),
  );
  const named = [...Object.entries({ stages, answers }), ...ofItems, ...Object.entries({ landings, expect })];
  const tables = named.flatMap(([name, table = {}]) => {
    const lines = statements(table);
    return lines.length > 0 ? ["", `[scenario.${name}]`, ...lines] : [];
  });
  return `${["[[scenario]]", ...statements(inputs), ...tables].join("\n")}\n`;
}

function statements(table: object): string[] {
  return entriesOf(table).map(([key, value]) => {
    const line = `${keyOf(key)} = ${inline(value)}`;
    return line.length > LINE_LENGTH && Array.isArray(value)
      ? `${keyOf(key)} = [\n${wrapped(value.map(inline))}\n]`
      : line;
  });
}

function wrapped(items: readonly string[]): string {
  const lines: string[] = [];
  for (const item of items) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + item.length < LINE_LENGTH) lines[lines.length - 1] = `${last} ${item},`;
    else lines.push(`  ${item},`);
  }
  return lines.join("\n");
}

function inline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(", ")}]`;
  if (typeof value === "boolean" || (typeof value === "number" && Math.abs(value) <= Number.MAX_SAFE_INTEGER))
    return String(value);
  // TOML has no null, and conditions see null as empty text.
  if (typeof value !== "object" || value === null) return quoted(String(value ?? ""));
  const fields = entriesOf(value).map(([key, inner]) => `${keyOf(key)} = ${inline(inner)}`);
  return fields.length > 0 ? `{ ${fields.join(", ")} }` : "{}";
}

function entriesOf(table: object): [string, unknown][] {
  return Object.entries(table).filter(([, value]) => value !== undefined);
}

function keyOf(key: string): string {
  return /^[\w-]+$/.test(key) ? key : quoted(key);
}

function quoted(text: string): string {
  return JSON.stringify(text.toWellFormed()).replaceAll("\x7f", "\\u007f");
}

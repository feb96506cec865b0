import { parse, TomlError } from "smol-toml";
import type { KeyPath } from "./scenario.js";

/** A line at which a table or a key may begin. Only the parser can say whether it does: it may be inside a string. */
const MAY_BEGIN_STATEMENT = /^\s*(\[|[^#=]+=)/;

/**
 * The line on which a key stands, or else its nearest table. The parser keeps no positions, so this finds the shortest
 * beginning of the file in which it sees the key.
 */
export function lineOfKey(text: string, path: KeyPath): number {
  const lines = text.split("\n");
  const starts = [...lines.flatMap((line, index) => (MAY_BEGIN_STATEMENT.test(line) ? index : [])), lines.length];
  const wanted = follow(parse(text), path);

  /** The first whole statements that reach as far as `starts[from]`, and where they end. */
  function beginning(from: number): { end: number; hasKey: boolean } {
    for (const end of starts.slice(from)) {
      const table = parsedIfWhole(lines.slice(0, end).join("\n"));
      if (table) return { end, hasKey: follow(table, path).depth >= wanted.depth };
    }
    return { end: lines.length, hasKey: true };
  }

  let [without, within] = [0, starts.length - 1];
  while (within - without > 1) {
    const middle = (without + within) >> 1;
    if (beginning(middle).hasKey) within = middle;
    else without = middle;
  }
  const first = beginning(without).end;
  const statement = lines.slice(first, beginning(within).end);
  const name = typeof path[wanted.depth - 1] === "string" ? String(path[wanted.depth - 1]) : wanted.value;
  const offset =
    typeof name === "string" ? statement.findIndex((line) => line.split(/[^\p{L}\p{N}_@-]+/u).includes(name)) : 0;
  return first + Math.max(offset, 0) + 1;
}

function parsedIfWhole(text: string): object | undefined {
  try {
    return parse(text);
  } catch (error) {
    if (error instanceof TomlError) return undefined;
    throw error;
  }
}

/** Goes down a path for as long as it exists. */
function follow(table: object, path: KeyPath): { depth: number; value: unknown } {
  let value: unknown = table;
  for (const [depth, key] of path.entries()) {
    const inner = typeof value === "object" && value !== null ? Object.getOwnPropertyDescriptor(value, key) : undefined;
    if (!inner) return { depth, value };
    value = inner.value;
  }
  return { depth: path.length, value };
}

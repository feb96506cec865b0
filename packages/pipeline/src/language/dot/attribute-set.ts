import { canonicalAttributeName } from "../graph/attribute-names.js";
import type { AttributeScope } from "../graph/attributes.js";
import type { GraphElement } from "../graph/graph.js";
import type { Position, SourceLines } from "../text/source-lines.js";
import type { Assignment } from "./syntax.js";

/** Attributes while they are being gathered, each with where it was written. */
export type AttributeSet = Map<string, { readonly value: string; readonly position: Position }>;

/** Reads one statement's attributes. Another spelling is kept beside ours, and ours wins if both are written. */
export function readAssignments(
  assignments: readonly Assignment[],
  scope: AttributeScope,
  lines: SourceLines,
): AttributeSet {
  const written: AttributeSet = new Map();
  const translated: AttributeSet = new Map();
  for (const { name, value, offset } of assignments) {
    const attribute = { value, position: lines.positionAt(offset) };
    const canonical = canonicalAttributeName(scope, name);
    written.set(name, attribute);
    if (canonical !== name) translated.set(canonical, attribute);
  }
  return translated.size === 0 ? written : new Map([...translated, ...written]);
}

export function assignAll(target: AttributeSet, source: AttributeSet): void {
  for (const [name, attribute] of source) target.set(name, attribute);
}

export function toElement(set: AttributeSet): Required<Pick<GraphElement, "attributes" | "attributePositions">> {
  const attributes: Record<string, string> = {};
  const attributePositions: Record<string, Position> = {};
  for (const [name, { value, position }] of set) {
    if (name === "__proto__") continue;
    attributes[name] = value;
    attributePositions[name] = position;
  }
  return { attributes, attributePositions };
}

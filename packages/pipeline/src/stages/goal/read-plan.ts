import { messageOf } from "@attractor/agent/internal";
import * as z from "zod";
import { type Plan, planSchema } from "./plan.js";

/** Where JSON may begin: at the start of a line, or after a tag or a colon. */
const OPENING = /(?<=(?:^|[>:`]|json)[ \t]*)[{[]/gm;
const OPENINGS_TRIED = 200;

export type Reading = { readonly plan: Plan } | { readonly problems: readonly string[] };

/** The plan in a reply: the arguments of `submit_plan`, or else JSON in its text, as small models write it. */
export function readPlan({ report, text }: { readonly report?: unknown; readonly text: string }): Reading {
  const found = report === undefined ? jsonIn(text) : { value: report };
  if ("problem" in found) return { problems: [found.problem] };
  const { data, error } = planSchema.safeParse(unwrapped(found.value));
  return data ? { plan: data } : { problems: error.issues.map(describeIssue) };
}

function describeIssue({ path, message }: z.core.$ZodIssue): string {
  return path.length > 0 ? `${z.core.toDotPath(path)}: ${message}` : message;
}

/** The last value that looks like a plan, since a model may think aloud before it settles. */
function jsonIn(text: string): { value: unknown } | { problem: string } {
  let found: { value: unknown } | { problem: string } = { problem: "Your reply has no plan." };
  let read = 0;
  for (const { index } of [...text.matchAll(OPENING)].slice(0, OPENINGS_TRIED)) {
    if (index < read) continue;
    const json = balanced(text.slice(index));
    if (!/["']?(subtasks|task|blocked)\\?["']?\s*:/.test(json)) continue;
    read = index + json.length;
    found = parsed(json);
  }
  return found;
}

/** The text up to the bracket that closes its first, or all of it. */
function balanced(text: string): string {
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(/"(?:[^"\\]|\\.)*"|[{}[\]]/gs)) {
    if (token === "{" || token === "[") depth++;
    else if ((token === "}" || token === "]") && --depth === 0) return text.slice(0, index + 1);
  }
  return text;
}

function parsed(json: string): { value: unknown } | { problem: string } {
  try {
    return { value: JSON.parse(json) };
  } catch (error) {
    return { problem: `The plan is not valid JSON: ${messageOf(error)}` };
  }
}

/** Small models hand in a bare list, print the tool's call and not its arguments, and put JSON inside strings. */
function unwrapped(value: unknown): unknown {
  const plain = decoded(value);
  if (Array.isArray(plain)) return { subtasks: plain };
  if (typeof plain !== "object" || plain === null) return plain;
  const fields = Object.fromEntries(Object.entries(plain).map(([name, field]) => [name, decoded(field)]));
  const inner = fields.arguments ?? fields.parameters ?? fields.plan;
  return inner === undefined || "subtasks" in fields ? fields : unwrapped(inner);
}

function decoded(value: unknown): unknown {
  const inner = typeof value === "string" && /^\s*[{[]/.test(value) ? parsed(value) : undefined;
  return inner && "value" in inner ? inner.value : value;
}

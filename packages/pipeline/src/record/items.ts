// How people name, group and search items. The dashboard runs this file in a browser.
import { createSuggester, didYouMean } from "../language/text/suggest.js";
import type { FanReport, ItemReport, ItemStatus } from "./fan-fold.js";
import { RunError } from "./run-error.js";

/** What a progress bar counts and a table is filtered by, with what most needs a look first. */
export const ITEM_GROUPS = ["failed", "paused", "running", "done", "cancelled", "pending"] as const;

export type ItemGroup = (typeof ITEM_GROUPS)[number];

const GROUPS: Readonly<Record<ItemStatus, ItemGroup>> = {
  success: "done",
  partial_success: "done",
  skipped: "done",
  fail: "failed",
  retry: "failed",
  running: "running",
  paused: "paused",
  cancelled: "cancelled",
  pending: "pending",
};

/** How far one visit to a node with `for_each` has come. */
export interface FanProgress extends Readonly<Record<ItemGroup, number>> {
  /** Of the node's attempt. */
  readonly serial: number;
  readonly node: string;
  readonly total: number;
  readonly costUsd: number;
}

/** Which items to keep. `search` is a part of the label or the reason, in any case. */
export interface ItemFilter {
  readonly group?: ItemGroup;
  readonly search?: string;
}

export function groupOf({ status }: Pick<ItemReport, "status">): ItemGroup {
  return GROUPS[status];
}

export function progressOf({ serial, node, items, counts, costUsd }: FanReport): FanProgress {
  const { success, partial_success, skipped, fail, retry, ...others } = counts;
  const done = success + partial_success + skipped;
  return { serial, node, total: items.length, done, failed: fail + retry, ...others, costUsd };
}

export function filterItems(items: readonly ItemReport[], { group, search = "" }: ItemFilter): ItemReport[] {
  const part = search.trim().toLowerCase();
  const hasPart = (text = ""): boolean => text.toLowerCase().includes(part);
  return items.filter(
    (item) => (!group || groupOf(item) === group) && (!part || hasPart(item.fullLabel) || hasPart(item.reason)),
  );
}

/** How the reason of a `for_each` or its join begins. A list of the items follows. */
export const ITEMS_FAILED = /\d+ of \d+ items failed/;

/** A reason without its list of failed items, which have rows of their own. */
export function withoutItems(reason: string): string {
  const [first = ""] = reason.split("\n", 1);
  return ITEMS_FAILED.test(first) ? first : reason;
}

/** An item, and all the items inside it. `fans` are in the order that they began. */
export function itemsWithin(fans: Iterable<FanReport>, item: ItemReport): ItemReport[] {
  const within = new Map([[item.cursor, item]]);
  for (const { parent, items } of fans) {
    if (parent && within.has(parent.cursor)) for (const inner of items) within.set(inner.cursor, inner);
  }
  return [...within.values()];
}

/**
 * The item that a label, a number or a cursor names. A label goes before a number, unless that is written `#3`. `a/b`
 * is the item `b` inside `a`. Of several lists the latest that has it is taken, unless `node:` comes first.
 */
export function findItem(all: Iterable<FanReport>, reference: string): ItemReport {
  const fans = [...all].reverse();
  const inside = (parent?: ItemReport): FanReport[] => fans.filter((fan) => fan.parent?.cursor === parent?.cursor);
  const withInnerLists = new Set(fans.map(({ parent }) => parent?.fan));

  function among(lists: readonly FanReport[], text: string): ItemReport | undefined {
    const whole = directly(lists, text.trim());
    if (whole) return whole;
    for (const { index } of text.matchAll(/\//g)) {
      const head = text.slice(0, index).trim();
      const outer = directly(
        lists.filter(({ serial }) => withInnerLists.has(serial)),
        head,
      );
      const inner = outer && among(inside(outer), text.slice(index + 1));
      if (inner) return inner;
    }
    return undefined;
  }

  const items = fans.flatMap((fan) => fan.items);
  const found = items.find(({ cursor }) => cursor === reference) ?? among(inside(), reference);
  if (found) return found;
  const nested = items.filter(({ label }) => label === reference);
  const [only] = nested;
  if (only && nested.every(({ fullLabel }) => fullLabel === only.fullLabel)) return only;
  if (!only) throw unknownItem(inside(), items, reference);
  throw new RunError(
    "not_found",
    `${nested.length} items are called "${reference}". Name one, as in "${only.fullLabel}".`,
  );
}

function directly(lists: readonly FanReport[], text: string): ItemReport | undefined {
  const labelled = lists.flatMap(({ items }) => items.find(({ label }) => label === text) ?? []);
  const number = Number(/^#?(\d+)$/.exec(text)?.[1]);
  const found = labelled[0] ?? lists.flatMap(({ items }) => items[number - 1] ?? [])[0];
  const { node } = lists.find((fan) => text.startsWith(`${fan.node}:`)) ?? {};
  if (found || node === undefined) return found;
  const ofNode = lists.filter((fan) => fan.node === node);
  return directly(ofNode, text.slice(node.length + 1));
}

function unknownItem(outermost: readonly FanReport[], items: readonly ItemReport[], reference: string): RunError {
  const lack = `The run has no item "${reference}".`;
  if (items.length === 0) return new RunError("not_found", `${lack} No for_each has listed any.`);
  const labels = items.map(({ fullLabel }) => fullLabel);
  const near = createSuggester(labels)(reference) ?? filterItems(items, { search: reference })[0]?.fullLabel;
  const most = outermost.reduce((longest, fan) => Math.max(longest, fan.items.length), 0);
  return new RunError("not_found", `${lack} ${didYouMean(near)}Give a label, or a number from 1 to ${most}.`);
}

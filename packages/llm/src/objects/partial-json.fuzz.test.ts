import fc from "fast-check";
import { expect } from "vitest";
import { damaged, fuzz, fuzzForStalls } from "../../../../test/fuzz.js";
import { PartialJson } from "./partial-json.js";

const TOKENS = [...'{}[],:"\\ 1e-', "\\u", "\\ud83d", "null", '"a":', '"__proto__":'];

/** A null property is left out on purpose, and `__proto__` is never set. */
const texts = fc
  .tuple(fc.jsonValue({ stringUnit: "binary" }), fc.nat(2))
  .map(([value, indent]) => JSON.stringify({ value }, (_, item) => item ?? 0, indent).replaceAll("__proto__", "proto"));
const pieceSize = fc.integer({ min: 1, max: 9 });

function snapshotsOf(text, size) {
  const json = new PartialJson();
  const snapshots = [];
  for (let at = 0; at < text.length; at += size) {
    json.write(text.slice(at, at + size));
    snapshots.push(json.snapshot());
  }
  return snapshots;
}

function isStartOf(part, whole) {
  if (typeof part === "string") return whole.startsWith(part);
  if (typeof part !== "object") return part === whole;
  return Object.entries(part).every(([key, item]) => Object.hasOwn(whole, key) && isStartOf(item, whole[key]));
}

fuzz(
  "JSON in any pieces shows only starts of its value, and then the value",
  fc.tuple(texts, pieceSize),
  ([text, size]) => {
    const snapshots = snapshotsOf(text, size);
    const whole = JSON.parse(text);
    expect(snapshots.filter((snapshot) => !isStartOf(snapshot, whole))).toEqual([]);
    expect(snapshots.at(-1)).toEqual(whole);
  },
);

fuzz("damaged JSON reads the same however it is cut", fc.tuple(damaged(texts, TOKENS), pieceSize), ([text, size]) => {
  const last = snapshotsOf(text, size).at(-1);
  expect(last).toEqual(snapshotsOf(text, text.length).at(-1));
  expect(Object.getPrototypeOf(last ?? {})).toBe(Object.prototype);
});

fuzzForStalls("no long JSON stalls", texts, TOKENS, (text) => snapshotsOf(text, text.length));

import { expect, test } from "vitest";
import { graph } from "../../../test/walk.js";
import { validateOrThrow } from "../../index.js";
import { nodesAfter } from "./nodes-after.js";

const FAN = "fan [shape=component]; join [shape=tripleoctagon];";

test.each([
  ["a chain", "start -> a -> marked -> b -> exit", "b exit"],
  ["a loop", 'start -> a -> exit; a -> marked [condition="outcome=fail"]; marked -> a', "a exit marked"],
  ["a way round it", 'start -> a -> b -> exit; a -> marked [condition="outcome=fail"]; marked -> exit', "exit"],
  ["its own retries", "marked [max_retries=1]; start -> a -> marked -> exit", "exit marked"],
  ["a retry target", "b [retry_target=a]; start -> a -> marked -> b -> exit", "a b exit marked"],
  [
    "a goal gate that sends the run back from its exit",
    "b [goal_gate=true, retry_target=a]; start -> a -> b -> marked -> exit",
    "a b exit marked",
  ],
  ["a branch beside it", `${FAN} start -> c -> fan -> {a b}; a -> marked -> join; b -> join -> exit`, "b exit join"],
  ["a fan before it", `${FAN} start -> fan -> {a b} -> join -> marked -> exit`, "exit"],
  [
    "two branches that pass through it",
    `${FAN} start -> fan -> {a b}; a -> marked -> join; b -> marked; fan -> c -> join -> exit`,
    "a b c exit join marked",
  ],
])("finds what a stage can come before, with %s", (_, body, expected) => {
  const pipeline = validateOrThrow(graph(body));
  const found = nodesAfter(pipeline, ({ id }) => id === "marked");
  expect([...found].sort().join(" ")).toBe(expected);
});

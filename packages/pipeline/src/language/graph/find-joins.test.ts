import fc from "fast-check";
import { expect, it } from "vitest";
import { withEnds } from "../../../test/check.js";
import { validateOrThrow } from "../prepare-pipeline.js";

const FAIL = '[condition="outcome=fail"]';
const SUCCESS = '[condition="outcome=success"]';
const FAN_IN = "join [shape=tripleoctagon]";

const joinOf = (body, id = "fan") =>
  validateOrThrow(withEnds(`fan [shape=component] start -> fan ${body}`)).nodes.get(id).parallel.join;

it.each([
  ["a fan-in", `${FAN_IN} fan -> {a b} -> join -> exit`, "join"],
  ["any other node", "fan -> a -> a2 -> a3 -> sum fan -> b -> sum -> x -> exit", "sum"],
  ["an exit", "fan -> {a b} -> exit", "exit"],
  ["the target of an empty branch", "fan -> a -> sum fan -> sum -> exit", "sum"],
  ["the fan-in of a lone branch", `${FAN_IN} fan -> a -> b -> join -> exit`, "join"],
  [
    "not a shared failure handler",
    `{a b} -> oops ${FAIL} fan -> a -> a2 -> sum fan -> b -> b2 -> sum {sum oops} -> exit`,
    "sum",
  ],
  ["not a shared else", `fan -> {a b} -> oops -> exit {a b} -> sum ${SUCCESS} sum -> exit`, "sum"],
  ["not the fan's own failure route", `fan -> oops ${FAIL} fan -> {a b} -> sum {sum oops} -> exit`, "sum"],
  [
    "not a shortcut to the exit",
    "fan -> {a b} -> exit [condition=done] fan -> a -> a2 -> sum b -> b2 -> sum -> exit",
    "sum",
  ],
  [
    "not a node that branches loop back to",
    "start -> plan -> fan -> {a b} -> plan [label=x] {a b} -> sum -> exit",
    "sum",
  ],
  ["past a loop in a branch", "fan -> a -> fix -> a -> sum fan -> b -> sum -> fan sum -> exit", "sum"],
  ["the fan-in, if one branch is a dead end", `${FAN_IN} fan -> {a b stuck} {a b} -> join -> exit`, "join"],
  ["the nearer node, not a fan-in after it", `${FAN_IN} fan -> {a b} -> sum -> join -> exit`, "sum"],
  ["nothing, if the branches never meet", "fan -> {a b} a -> exit", undefined],
])("the join is %s", (_what, body, join) => {
  expect(joinOf(body)).toBe(join);
});

it("finds the join of every parallel node, however they are nested and ordered", () => {
  const { block } = fc.letrec((tie) => ({
    block: fc.oneof({ maxDepth: 3 }, fc.constant("stage"), fc.array(tie("chain"), { minLength: 2, maxLength: 3 })),
    chain: fc.array(tie("block"), { minLength: 1, maxLength: 2 }),
  }));
  fc.assert(
    fc.property(block, fc.boolean(), fc.boolean(), (tree, fanIns, reversed) => {
      const statements = [];
      const joins = {};
      function add(from, part) {
        const id = `n${statements.length}`;
        statements.push(`${from} -> ${id}`);
        if (part === "stage") return id;
        joins[id] = `${id}_join`;
        statements.push(`${id} [shape=component] ${joins[id]} [shape=${fanIns ? "tripleoctagon" : "box"}]`);
        for (const chain of part) statements.push(`${chain.reduce(add, id)} -> ${joins[id]}`);
        return joins[id];
      }
      statements.push(`${add("start", tree)} -> exit`);
      const { nodes } = validateOrThrow(withEnds((reversed ? statements.reverse() : statements).join("\n")));
      for (const [fan, join] of Object.entries(joins)) expect(nodes.get(fan).parallel.join).toBe(join);
    }),
  );
});

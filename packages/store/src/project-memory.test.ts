import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it, onTestFinished } from "vitest";
import { Store } from "./store.js";

const entry = (text, verified = true) => ({ kind: "discovery", text, verified, runId: "r", node: "n" });
const texts = (entries) => entries.map(({ text }) => text);

async function open(...known) {
  const store = await Store.open(mkdtempSync(join(tmpdir(), "memory-")));
  onTestFinished(() => store.close());
  const memory = store.memory("/a");
  for (const text of known) memory.add(entry(text));
  return { store, memory };
}

it("finds an entry by any form of its words, and nothing else", async () => {
  const cases = {
    "Call foo_bar.baz first": ["foo_bar.baz", "baz", '"foo_bar" AND (', "what is the FOO for?"],
    "readHTTPHeader trims": ["http header", "readhttpheader", "trimming"],
    数据库连接需要重试: ["连接", "如何连接数据库？", "库"],
    "데이터베이스를 닫는다": ["데이터베이스"],
    "Le café ferme": ["CAFE", "cafe\u0301", "ｃａｆｅ"],
    "Commits start with 🚀": ["🚀", "\0commit\0"],
    "NEAR means close": ["NEAR(", "-near*", "terms:near"],
  };
  const { memory } = await open(...Object.keys(cases));
  for (const [text, queries] of Object.entries(cases))
    for (const query of queries) expect(texts(memory.search(query)), query).toEqual([text]);
  for (const query of ["", "  ", '"', "*", "\0", "\ud800", "zebra", "x ".repeat(2e6), "y".repeat(2e6)])
    expect(memory.search(query)).toEqual([]);
});

it("takes any text as a query, and finds any entry that has a word by its own text", async () => {
  const { memory } = await open();
  const syntax = fc.constantFrom(..."\"'*^:()-+{},.\0 ", " OR ", " NOT ", "NEAR/2", "\udc00", "漢", "🙂", "a_b.c");
  const anyText = fc.array(fc.oneof(syntax, fc.string({ unit: "binary", maxLength: 4 }))).map((all) => all.join(""));
  fc.assert(
    fc.property(anyText, (text) => Array.isArray(memory.search(text))),
    { numRuns: 1000 },
  );
  fc.assert(
    fc.property(anyText, (text) => {
      const { id } = memory.add(entry(`${text} word`));
      expect(memory.search(`${text} word`).map((found) => found.id)).toContain(id);
    }),
    { numRuns: 40 },
  );
});

it("puts the best match first", async () => {
  const { memory } = await open("Port 80 is taken", "The staging database listens on port 5433", "Lint is slow");
  expect(texts(memory.search("which port has the staging database?", 1))).toEqual([expect.stringContaining("5433")]);
});

it("keeps projects apart, also when it forgets", async () => {
  const { store, memory } = await open("Builds need cmake");
  const other = store.memory("/b");
  const [{ id }] = memory.list();
  other.add(entry("Builds need ninja"), { replaces: id });
  expect([texts(other.search("builds")), other.forget(id), other.forgetAll()]).toEqual([
    ["Builds need ninja"],
    false,
    1,
  ]);
  expect([memory.list().length, memory.forget(id), memory.search("cmake")]).toEqual([1, true, []]);
});

it("keeps the newest wording of one fact, and facts that differ", async () => {
  const { memory } = await open("Run the tests with pnpm vitest", "The api listens on 80", "The web listens on 80");
  const first = memory.list().at(-1);
  expect(memory.add(entry(first.text))).toEqual(first);
  memory.add(entry("You run tests with `pnpm vitest`."));
  expect(texts(memory.list())).toEqual([
    "You run tests with `pnpm vitest`.",
    "The web listens on 80",
    "The api listens on 80",
  ]);
});

it("lets a verified entry displace an unverified one, and never the reverse", async () => {
  const { memory } = await open();
  memory.add(entry("Dates are in UTC", false));
  const { id } = memory.add(entry("Dates are in UTC"));
  memory.add(entry("All dates are in UTC.", false));
  expect(memory.list()).toMatchObject([{ id, verified: true }]);
  memory.add(entry("Dates are local", false), { replaces: id });
  expect(memory.list()).toHaveLength(2);
  memory.add(entry("Timestamps carry an offset"), { replaces: id });
  expect(texts(memory.list())).toEqual(["Timestamps carry an offset", "Dates are local"]);
});

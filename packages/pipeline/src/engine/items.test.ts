import { describe, expect, it } from "vitest";
import { walk } from "../../test/walk.js";
import { labelled, readList } from "./items.js";

const read = (value, key = "list") => readList(new Map([["list", value]]), key);

describe("a list", () => {
  it.each([
    ["a\r\n\n  b c\r\n \n", ["a", "  b c"]],
    ['\uFEFF["a", {"b": 1}]', ["a", { b: 1 }]],
    ['```json\n["a"]\n```', ["a"]],
    [
      '[12345678901234567890, "12345678901234567890 \\" 1", 1.5]',
      ["12345678901234567890", '12345678901234567890 " 1', 1.5],
    ],
    ["[id].js\n[[...slug]].js", ["[id].js", "[[...slug]].js"]],
    ["[[...slug]].js", ["[[...slug]].js"]],
    ["[1] failed\n[2].js", ["[1] failed", "[2].js"]],
    ['{"a":1}\n{"a":2}', ['{"a":1}', '{"a":2}']],
    [
      [1, 2],
      [1, 2],
    ],
    ["\uFEFFa\r\n\uFEFFb\r\n", ["a", "b"]],
    [String.raw`"caf\303\251 \346\227\245.js"`, ["café 日.js"]],
    [String.raw`"a\"b\\303\tc"`, ['a"b\\303\tc']],
    [String.raw`"a.js"${"\n"}"C:\users"${"\n"}say "\303"`, ['"a.js"', '"C:\\users"', 'say "\\303"']],
    ['a\nb\0"c\\t"\0', ["a\nb", '"c\\t"']],
    ["", []],
    ["[ ]", []],
  ])("is read from %j", (value, values) => expect(read(value)).toEqual({ values }));

  it.each(['["a", "b"', '[{"a":1},]', "[\n  a,\n  b\n]", "['a', 'b']", "[1, 2", "[", '["a"]\n["b"]'])(
    "is refused as broken JSON in %j",
    (text) => expect(read(text).problem).toMatch(/^list holds a broken JSON array: ./),
  );

  it("is refused in UTF-16", () => {
    expect(read(Buffer.from("\uFEFFa\r\n", "utf16le").toString()).problem).toContain("Save the list as UTF-8");
  });

  it("may be a field of an object, to which a failure points", () => {
    const text = JSON.stringify({ files: ["a"] }, undefined, 2);
    expect(read(text, "list.files")).toEqual({ values: ["a"] });
    expect(read(text).problem).toContain('for_each="context.list.files"');
    expect(read(text, "list.other").problem).toContain("never set");
  });

  it("gives each item a short, harmless label of its own", () => {
    const values = ["a", "a", "a (2)", { n: 1, path: "p" }, "x\n\u001b[2Jy", "", "y".repeat(500)];
    const labels = labelled(values).map(({ label }) => label);
    expect(labels.slice(0, -1)).toEqual(["a", "a (2)", "a (2) (2)", "p", "x [2Jy", "(empty)"]);
    expect(labels.at(-1)).toHaveLength(80);
  });
});

const numbers = (count) => Array.from({ length: count }, (_, n) => n + 1);
const each = (more = "", branch = "each -> work -> join", after = "join -> exit") =>
  `each [shape=component, for_each="context.list", workspace=shared, ${more}] join [shape=tripleoctagon] start -> find -> each ${branch} ${after}`;
const finds = (list) => ({ find: { status: "success", contextUpdates: { list } } });
const itemsAt = ({ orders }, at) => orders.filter(({ node }) => node === at).map(({ item }) => item);
const causes = ({ ending }) => ending.pauses?.map(({ cause }) => cause);

describe("items", () => {
  it("begin only as places come free", () => {
    const { notices } = walk(each("max_parallel=3"), finds(numbers(50)));
    const first = notices.findIndex(({ type }) => type === "branch_completed");
    expect(notices.slice(0, first).filter(({ type }) => type === "branch_started")).toHaveLength(3);
    expect(notices.filter(({ type }) => type === "branch_completed")).toHaveLength(50);
  });

  it.each(["all_success", "first_success"])("may be none, under %s", (policy) => {
    expect(walk(each(`join_policy=${policy}`), finds([]))).toMatchObject({
      status: "success",
      path: "start find each join exit",
    });
  });

  it("take one line each in the join's reason, without the output that they quote", () => {
    const work = { status: "fail", failureReason: "it broke\nat once\nFrom its output\n```\ntrace\n```" };
    expect(walk(each(), { ...finds(["a"]), work }).ending.reason).toMatch(/\n- a: work failed: it broke at once$/);
  });

  it("fail their node if the key was never set", () => {
    expect(walk(each()).ending).toMatchObject({
      status: "fail",
      node: "each",
      reason: expect.stringContaining("list, which was never set"),
    });
  });

  it("have a branch of any length", () => {
    const chain = numbers(250)
      .map((n) => `n${n}`)
      .join(" -> ");
    expect(itemsAt(walk(each("", `each -> ${chain} -> join`), finds(["a", "b"])), "n250")).toEqual(["a", "b"]);
  });

  it.each([
    "item.kind=bug",
    "context.item.size > 1",
    `\${item.kind} = bug`,
    "$item contains bug",
    `wanted=\${item.kind}`,
  ])("are chosen and routed by %s", (condition) => {
    const list = [
      { name: "a", kind: "bug", size: 2 },
      { name: "b", kind: "idea", size: 1 },
    ];
    const script = { find: { status: "success", contextUpdates: { list, wanted: "bug" } } };
    expect(itemsAt(walk(each("", `each -> work [condition="${condition}"] work -> join`), script), "work")).toEqual([
      "a",
    ]);
    const routed = `each -> work -> join work -> fix [condition="${condition}"] fix -> join`;
    expect(itemsAt(walk(each("", routed), script), "fix")).toEqual(["a"]);
  });

  it("outlast a restart, and a stage that reports a key of their name", () => {
    const branch =
      'each -> work work -> again [loop_restart=true] again -> yes [condition="item=a"] {again yes} -> join';
    const work = { status: "success", contextUpdates: { item: "b" } };
    expect(itemsAt(walk(each("", branch), { ...finds(["a", "b"]), work }), "yes")).toEqual(["a"]);
  });

  it("nest, with the outer one in sight", () => {
    const branch = `inner [shape=component, for_each="item.files", as=file] done [shape=tripleoctagon]
      each -> inner -> work -> done -> join work -> odd [condition="item.name=p && file=y"] odd -> done`;
    const walked = walk(
      each("max_parallel=1", branch),
      finds([
        { name: "p", files: ["x", "y"] },
        { name: "q", files: ["y"] },
      ]),
    );
    expect(itemsAt(walked, "work")).toEqual(["p / x", "p / y", "q / y"]);
    expect(itemsAt(walked, "odd")).toEqual(["p / y"]);
  });

  it("are named by a join that they fail, up to twenty", () => {
    const { ending } = walk(each(), { ...finds(numbers(31)), work: ["success", "fail"] });
    expect(ending.reason).toMatch(/30 of 31 items failed\n- 2: .*\n- 21: [^\n]*\n- and 10 more$/s);
  });

  it("that use up their visits hold up no others, and come back a few at a time", () => {
    const branch = 'each -> work work -> work [condition="item<4 && internal.node_visit_count<3"] work -> join';
    const first = walk(each("max_parallel=1", branch), finds(numbers(5)), { maxVisits: 2 });
    expect(itemsAt(first, "work").join("")).toBe("11223345");
    expect(first.ending.pauses.map(({ reason }) => reason.slice(0, 6))).toEqual(["For 1,", "For 2,", "For 3,"]);
    const seen = first.notices.length;
    const { status, notices } = first.resume(5);
    expect(status).toBe("success");
    const steps = notices.slice(seen).filter(({ type }) => type === "stage_started" || type === "branch_completed");
    expect(
      steps
        .slice(0, 6)
        .map(({ type }) => type[0])
        .join(""),
    ).toBe("sbsbsb");
  });
});

describe("an item's goal gate", () => {
  const gated = (more) => `work [goal_gate=true, ${more}] each -> work -> join`;
  const script = { ...finds(["a", "b"]), work: ["skipped", "success"] };

  it("is not satisfied by another item, even where a model weighs the results", () => {
    const walked = walk(each("", gated(""), "join -> sum -> exit"), script);
    expect(walked.path).toContain("sum");
    expect(walked.ending).toMatchObject({ status: "fail", reason: expect.stringContaining("for the item a,") });
  });

  it("sends only that item back", () => {
    const walked = walk(each("", gated("retry_target=work")), script);
    expect({ status: walked.status, items: itemsAt(walked, "work") }).toEqual({
      status: "success",
      items: ["a", "b", "a"],
    });
  });

  it("is satisfied when the item passes at a later visit", () => {
    const walked = walk(each("", gated(""), 'join -> exit join -> find [condition="outcome=fail"]'), script);
    expect({ status: walked.status, items: itemsAt(walked, "work").join("") }).toEqual({
      status: "success",
      items: "abab",
    });
  });
});

describe("a brake", () => {
  it("holds a long list before any item, and a pilot after it", () => {
    const long = walk(each("max_items=5, pilot=2"), finds(numbers(6)));
    expect({ causes: causes(long), items: itemsAt(long, "work") }).toEqual({ causes: ["max_items"], items: [] });
    const piloted = long.resume();
    expect({ causes: causes(piloted), items: itemsAt(piloted, "work") }).toEqual({
      causes: ["pilot"],
      items: ["1", "2"],
    });
    expect(piloted.resume().status).toBe("success");
  });

  it("holds nothing back from a list that is within both", () => {
    expect(walk(each("max_items=2, pilot=2"), finds(numbers(2))).status).toBe("success");
  });

  it("holds after ten failures, once", () => {
    const first = walk(each("max_parallel=1"), { ...finds(numbers(30)), work: "fail" });
    expect({ causes: causes(first), tried: itemsAt(first, "work").length }).toEqual({
      causes: ["failing_items"],
      tried: 10,
    });
    expect(first.resume().ending.reason).toContain("30 of 30 items failed");
  });

  it("lets go by itself if an item that was under way succeeds", () => {
    const work = [...Array(11).fill("fail"), "success", "fail"];
    expect(walk(each(), { ...finds(numbers(30)), work }).ending.reason).toContain("29 of 30 items failed");
  });
});

import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { checkPipeline, preparePipeline } from "../../index.js";
import { goalPipeline } from "../../internal.js";
import { expandVariables } from "../../language/graph/expand-variables.js";
import { compilePlan } from "./compile-plan.js";
import { plainText } from "./dot-text.js";
import { MOST_SUBTASKS, planSchema, subtaskId } from "./plan.js";
import { planProblems } from "./plan-problems.js";
import { progressIn } from "./progress.js";
import { readPlan } from "./read-plan.js";

const fresh = progressIn(new Map());
const settings = {
  ...fresh,
  subtaskTimeoutMs: 3_600_000,
  memory: true,
  rendering: { prompts: {}, small: false },
  exists: () => false,
};
const subtask = (id, depends_on = [], more = {}) => ({
  ...{ id, depends_on, task: `Do ${id}.`, acceptance: { command: `test -f ${id}` } },
  ...more,
});
const compiled = (plan, more = {}) => compilePlan(planSchema.parse(plan), { ...settings, goal: "Ship", ...more });
const problemsOf = (subtasks, progress = {}) =>
  planProblems(planSchema.parse({ subtasks }), { ...fresh, ...progress }, false).join("\n");

const PIECES = [
  ...[
    '"',
    "\\",
    "\\n",
    "\\\n",
    "\\N",
    "\n",
    "\r\n",
    "\t",
    " ",
    "@",
    "@/etc/hostname",
    "$",
    "$$",
    "{",
    "}",
    "{{",
    "é😀",
  ],
  ...["$goal", "$$goal", `\${goal}`, "{{ goal }}", "$HOME", "$dollar", "$context.outcome", "$response.start", "$name"],
  ...['"] evil [shape=parallelogram, tool_command="x', "//", "/*", "#", "->", "{{task}}", "word", "\u0000", "\ud800"],
];
const hostile = fc.array(fc.constantFrom(...PIECES), { maxLength: 6 }).map((pieces) => pieces.join(""));
const filled = hostile.map((text) => `${text}x`);
const NAMES = "start Exit end node edge Graph digraph subgraph strict fork_1 join_1 check_goal recheck_a a __proto__";
const name = fc.oneof(fc.constantFrom(...NAMES.split(" "), "constructor", "1", "a b", "тест", "constructor_"), filled);

/** Any acyclic set of dependencies, in any order. */
const plans = fc
  .uniqueArray(name, { minLength: 1, maxLength: 6, selector: subtaskId })
  .chain((ids) =>
    fc.tuple(
      ...ids.map((id, index) =>
        fc.record({
          id: fc.constant(id),
          title: hostile,
          task: filled,
          depends_on: fc.subarray(ids.slice(0, index)),
          acceptance: fc.record({ command: filled, criteria: hostile, files: fc.subarray(["@a", "$goal.md", 'b"\\']) }),
        }),
      ),
    ),
  )
  .chain((subtasks) => fc.shuffledSubarray(subtasks, { minLength: subtasks.length }))
  .map((subtasks) => planSchema.parse({ subtasks }))
  .filter((plan) => planProblems(plan, fresh, false).length === 0);

describe("a compiled plan", () => {
  it("is valid and sound, keeps the order of its dependencies, and keeps its text as text", () => {
    const property = fc.property(plans, filled, (plan, goal) => {
      const { pipeline, diagnostics } = preparePipeline(compilePlan(plan, { ...settings, goal }), { purpose: "run" });
      expect(diagnostics).toEqual([]);
      expect(checkPipeline(pipeline)).toMatchObject({ ok: true, complete: true });
      expect(pipeline.goal).toBe(plainText(goal));

      const expand = (text = "") => expandVariables(text, (key) => pipeline.variables[key] ?? "EXPANDED");
      const after = (id) => pipeline.nodes.get(id).edges.flatMap(({ to }) => [to, ...after(to)]);
      expect([...pipeline.nodes.values()].filter(({ type }) => type === "codergen")).toHaveLength(plan.subtasks.length);
      for (const { id, task, depends_on, acceptance } of plan.subtasks) {
        const { prompt, verification } = pipeline.nodes.get(id);
        const { command, files, criteria } = verification;
        expect(expand(prompt).slice(0, task.length + 2)).toBe(`${task}\n\n`);
        expect({ command, files, criteria: expand(criteria) }).toEqual(acceptance);
        for (const earlier of depends_on) expect(after(earlier)).toContain(id);
        expect(after(id)).toContain("check_goal");
      }
    });
    fc.assert(property, { numRuns: 40 });
  });

  it("runs a diamond level by level, and ends by checking again what later subtasks could have broken", () => {
    const dot = compiled({
      subtasks: [subtask("d", ["b", "c"]), subtask("b", ["a"]), subtask("c", ["a"]), subtask("a")],
      acceptance: { command: "test -f c" },
    });
    expect(dot).toContain("fork_2 [shape=component, workspace=merge, join_policy=all_success]");
    expect(dot.replace(/\s+/g, " ")).toContain(
      "start -> a -> fork_2 -> {b c} -> join_2 -> d -> recheck_a -> recheck_b -> check_goal -> exit",
    );
    expect(dot).toContain("- [done] a: Do a.\n- [YOURS] b: Do b.\n- [another agent, now] c: Do c.\n- [later] d: Do d.");
  });

  it("protects the tests, and each check's script from all but its writer and those who may change it", () => {
    const checkedBy = (command, more) => ({ acceptance: { command }, ...more });
    const subtasks = [
      subtask("a", [], checkedBy("sh ./check.sh && node src/spell-check.js && python3 tools/verify.py")),
      subtask("b", ["a"], checkedBy("sh check.sh b")),
      subtask("c", ["b"], checkedBy("sh smoke.sh", { changes_tests: ["./check.sh", "app/(x)/$id.test.ts"] })),
    ];
    const exists = (path) => ["tools/verify.py", "src/spell-check.js"].includes(path);
    const { nodes } = preparePipeline(compiled({ subtasks }, { exists }), { purpose: "run" }).pipeline;
    expect(nodes.get("a").protect).toEqual(["@all-tests", "/tools/verify.py"]);
    expect(nodes.get("b").protect).toEqual(["@all-tests", "/check.sh", "/tools/verify.py"]);
    expect(nodes.get("c").protect.slice(-2)).toEqual(["!/check.sh", "!/app/\\(x\\)/$id.test.ts"]);
    expect(nodes.get("b").verification.criteria).toBeUndefined();
    expect(nodes.get("c").verification.criteria).toContain("No test is weakened");
  });

  it("is sound at its widest", () => {
    const subtasks = Array.from({ length: MOST_SUBTASKS }, (_, index) => subtask(`part${index}`));
    expect(checkPipeline(preparePipeline(compiled({ subtasks })).pipeline).findings).toEqual([]);
  });

  it("names no file, though a project's prompt is one line that begins with the task", () => {
    const rendering = { prompts: { executor: "{{task}}" }, small: false };
    const dot = compiled({ subtasks: [subtask("a", [], { task: "@secret.txt" })] }, { rendering, goal: "@secret.txt" });
    const { pipeline, diagnostics } = preparePipeline(dot, { purpose: "run" });
    expect([diagnostics, pipeline.goal]).toEqual([[], "@secret.txt"]);
  });
});

it("has a sound pipeline around it, which keeps the goal as text", () => {
  const goal = '@a "$goal" {{ goal }} \\';
  const { pipeline, diagnostics } = preparePipeline(goalPipeline(goal), { purpose: "run" });
  expect([diagnostics, checkPipeline(pipeline).findings, pipeline.goal]).toEqual([[], [], goal]);
});

describe("a plan's faults", () => {
  it.each([
    [[], "no subtasks"],
    [[subtask("a", ["a"])], "cycle: a depends on a."],
    [[subtask("z", ["a"]), subtask("a", ["b"]), subtask("b", ["a"])], "cycle: a depends on b, which depends on a."],
    [[subtask("a", ["b"])], "a depends on b, which is no subtask"],
    [[subtask("Add tests"), subtask("add-tests")], "Two subtasks have the id add_tests."],
    [[subtask("a", [], { acceptance: {} })], "a has no acceptance check"],
    [[subtask("a", [], { acceptance: { command: "echo done" } })], "cannot fail"],
    [[subtask("a", [], { acceptance: { command: "npm test || true" } })], "cannot fail"],
    [[subtask("a", [], { acceptance: { command: "if npm test; then echo ok; fi" } })], "cannot fail"],
    [[subtask("a", [], { acceptance: { command: "set +e\nnpm test\necho ok" } })], "cannot fail"],
    [[subtask("a", [], { acceptance: { command: "grep '{{ goal }}' a" } })], "has {{ goal }}"],
    [[subtask("a", [], { acceptance: { files: ["../a"] } })], "must be a path inside the workspace"],
    [[subtask("a", [], { changes_tests: ["**"] })], "must name one file or folder"],
    [[subtask("a", [], { changes_tests: ["./"] })], "must name one file or folder"],
  ])("are named: %#", (subtasks, problem) => expect(problemsOf(subtasks)).toContain(problem));

  it("do not include a command that only mentions success", () => {
    const commands = [
      "echo 2 | node half.js",
      'make || { echo "no"; exit 1; }',
      "if ! make; then exit 1; fi",
      "set -e\nmake\necho ok",
      "make | tail",
      "grep -E 'dog|cat' pets",
      "test 3 = $(ls | wc -l)",
    ];
    for (const command of commands) expect(problemsOf([subtask("a", [], { acceptance: { command } })])).toBe("");
  });

  it("include dropping unfinished work and doing finished work again", () => {
    const [finished, unfinished] = planSchema.parse({ subtasks: [subtask("a"), subtask("b")] }).subtasks;
    const progress = { finished: [finished], unfinished: [unfinished] };
    expect(problemsOf([subtask("a")], progress)).toMatch(/a is finished.*\nb is not finished, and the plan drops it/);
    expect(problemsOf([subtask("c", ["a"], { replaces: ["b"] })], progress)).toBe("");
  });
});

describe("a plan in a reply's text", () => {
  const subtasks = [subtask("a", [], { task: 'Print "}" and [.' })];
  const json = JSON.stringify({ subtasks });
  it.each([
    json,
    `Here is {my} plan:\n\`\`\`json\n${JSON.stringify({ subtasks }, null, 2)}\n\`\`\`\nTell me [what] you think.`,
    `A draft: {"subtasks": []}\nNo, rather: ${json}`,
    JSON.stringify(subtasks),
    `<tool_call>{"name": "submit_plan", "arguments": ${json}}</tool_call>`,
    JSON.stringify({ name: "submit_plan", parameters: { subtasks: JSON.stringify(subtasks) } }),
  ])("is found: %#", (text) => expect(readPlan({ text })).toEqual({ plan: planSchema.parse({ subtasks }) }));

  it("may have numbers for ids, null for nothing and an item for a list", () => {
    const second = { id: 2, title: null, task: "x", depends_on: 1, acceptance: { command: null, files: "a.txt" } };
    expect(readPlan({ text: JSON.stringify([second]) }).plan.subtasks).toMatchObject([
      { id: "task_2", depends_on: ["task_1"], acceptance: { command: "", files: ["a.txt"] } },
    ]);
  });

  it.each([
    ["I will now do the work.", "Your reply has no plan."],
    [json.slice(0, -2), "not valid JSON"],
    [JSON.stringify([subtask("a", [], { dependencies: ["b"] })]), 'subtasks[0]: Unrecognized key: "dependencies"'],
  ])("is refused with the reason: %#", (text, problem) => expect(readPlan({ text }).problems[0]).toContain(problem));
});

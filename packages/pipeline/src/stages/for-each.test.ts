import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { calls, createScratch, done, textOf, tool } from "../../test/scratch.js";
import { historyOf } from "../record/history.js";
import { runFormat } from "../record/records.js";
import { RunFold } from "../record/run-fold.js";

const fan = (more = "") => `each [shape=component, for_each="context.list", ${more}] join [shape=tripleoctagon]\n`;
const each = (list, work, more = "", after = "join -> exit") =>
  `${tool("find", list, "output_key=list")}${fan(more)}${work} start -> find -> each -> work -> join ${after}`;
const lines = (scratch, file) => scratch.read(file).trimEnd().split("\n").sort();

describe("a command", () => {
  it("gets an item and its fields as text, and so does a script that it starts", async () => {
    const list = JSON.stringify([{ path: "$(touch oops) *", "n-1": { a: 1 } }]);
    const scratch = await createScratch({ list, "s.sh": 'echo "$task_path|$task_n_1" > seen' });
    await scratch.run(each("cat list", tool("work", "sh s.sh"), "as=task"));
    expect(scratch.read("seen")).toBe('$(touch oops) *|{"a":1}\n');
    expect(scratch.has("oops")).toBe(false);
  });

  it.each([
    ["a[$(touch oops)]", "echo $((item + 1))", /computes with it/],
    ["x".repeat(130_000), 'echo "$item"', /130000 bytes/],
  ])("is refused an item that it cannot take: %#", async (list, command, reason) => {
    const scratch = await createScratch({ list });
    expect((await scratch.run(each("cat list", tool("work", command)))).reason).toMatch(reason);
    expect(scratch.has("oops")).toBe(false);
  });

  it("gets the secret that an item holds, which is not stored", async () => {
    const secret = "s3cr3t-Value-0123456789abcdef";
    const scratch = await createScratch();
    const body = each('echo "u:$MY_TOKEN"', tool("work", 'echo "$item" > seen'));
    const { runId } = await scratch.run(body, { env: { PATH: process.env.PATH, MY_TOKEN: secret } });
    expect(scratch.read("seen")).toBe(`u:${secret}\n`);
    expect(JSON.stringify([...scratch.store.journal(runFormat, runId).read()])).not.toContain(secret);
  });

  it.each(["list", "tool.output"])("makes a list of any length in %s", async (key) => {
    const seen = [];
    const handlers = { see: ({ context }) => seen.push(context.get("item")) && { status: "success" } };
    const body = each("seq -f ' %020000g' 40", "work [type=see]").replace("context.list", key);
    await (await createScratch()).run(body, { handlers });
    expect(seen).toEqual(Array.from({ length: 40 }, (_, n) => ` ${String(n + 1).padStart(20_000, "0")}`));
  });

  it.each([
    ["git ls-files | grep js$", ["café.js", "my file.js"]],
    ["git ls-files", ["café.js", "my file.js", 'say "hi".js']],
    ["git ls-files -z", ["café.js", "my file.js", 'say "hi".js']],
    ["git -c core.quotePath=true ls-files", ["café.js", "my file.js", 'say "hi".js']],
  ])("gets the files' own names from %s", async (list, names) => {
    const scratch = await createScratch(Object.fromEntries(names.map((name) => [name, ""])));
    scratch.commit();
    await scratch.run(each(list, tool("work", 'ls -- "$item" >> seen')));
    expect(lines(scratch, "seen")).toEqual(names);
  });

  it("can take up the items that failed, even if all did", async () => {
    const scratch = await createScratch();
    const second = `again [shape=component, for_each="parallel.failed"] done [shape=tripleoctagon]
      ${tool("mend", 'echo "$item" >> mended')} join -> again -> mend -> done -> exit`;
    const some = await scratch.run(each("seq 3", tool("work", 'test "$item" = 2'), "", second));
    expect(some.failures.map(({ reason }) => reason.slice(0, 6)).sort()).toEqual(["for 1,", "for 3,"]);
    expect((await scratch.run(each("echo 4", tool("work", "false"), "", second))).status).toBe("success");
    expect(lines(scratch, "mended")).toEqual(["1", "3", "4"]);
  });
});

describe("a model", () => {
  it("makes a list under a schema, and each item's file is checked", async () => {
    const scratch = await createScratch({ "a.md": "" }, ({ request }) =>
      textOf(request).includes("List them") ? 'Here:\n```json\n{"all": [{"name": "a"}, {"name": "b"}]}\n```' : done(),
    );
    const { reason } =
      await scratch.run(`find [shape=tab, prompt="List them", output_key=list, verify_schema="{\\"type\\":\\"object\\"}"]
      ${fan("workspace=shared").replace("context.list", "list.all")} work [prompt="Write \${item.name}", verify_files="\${item.name}.md"]
      start -> find -> each -> work -> join -> exit`);
    expect(reason).toMatch(/1 of 2 items failed\n- b: .*b\.md/s);
  });

  it("is sent the same for each item up to the item, in whichever copy it works", async () => {
    const scratch = await createScratch({ "AGENTS.md": "Be brief." }, ({ turn }) =>
      turn === 0 ? calls("shell", { command: 'touch "$item"' }) : done(),
    );
    scratch.commit();
    const body = each("printf 'left\\nright\\n'", 'work [prompt="Port the file $item"]', "workspace=merge");
    expect((await scratch.run(body, { snapshots: true })).changedFiles).toEqual(["left", "right"]);
    const firsts = scratch.client.requests.filter(({ messages }) => messages.length === 2);
    const [a, b] = firsts.map(({ tools, cacheKey, messages }) =>
      JSON.stringify({ cacheKey, tools, messages }).split(/(?<=Port the file )/),
    );
    expect(a[0]).toBe(b[0]);
    expect(a[0]).toContain("Be brief.");
    for (const request of firsts) {
      expect(textOf(request)).toMatch(/Port the file (left|right).*Working directory: /s);
      expect(new Set(textOf(request).match(/\b(left|right)$/gm)).size).toBe(1);
    }
  });

  it("sees no other item's response or comment", async () => {
    const scratch = await createScratch({}, ({ request }) => `draft of ${/Write (\w)/.exec(textOf(request))[1]}`);
    const answers = ["shorter", "ok", "ok"];
    const asked = [];
    const interviewer = { ask: async ({ item, text }) => asked.push(`${item}: ${text}`) && { value: answers.shift() } };
    const body = `var.list="a\\nb" ${fan("max_parallel=1")} work [shape=tab, prompt="Write $item after <$response.work>"]
      gate [shape=hexagon, label="Is $item good?"] start -> each -> work -> gate gate -> join [label=ok] gate -> work [freeform=true] join -> exit`;
    expect((await scratch.run(body, { interviewer })).status).toBe("success");
    expect(asked).toEqual(["a: Is a good?", "a: Is a good?", "b: Is b good?"]);
    expect(scratch.prompt(1)).toMatch(/shorter.*Write a after <draft of a>/s);
    expect(scratch.prompt(2)).toContain("Write b after <>");
    expect(scratch.prompt(2)).not.toMatch(/shorter|draft of a/);
  });

  it("leaves nothing running once its item has ended", async () => {
    const command =
      'test "$item" = 1 && { sleep 60 > /dev/null 2>&1 & echo $! > pid; } || { for n in $(seq 100); do kill -0 "$(cat pid)" || { touch gone; break; }; sleep 0.05; done; }';
    const scratch = await createScratch({}, ({ turn }) => (turn === 0 ? calls("shell", { command }) : done()));
    await scratch.run(each("seq 2", 'work [prompt="Do $item"]', "max_parallel=1, workspace=shared"));
    expect(scratch.has("gone")).toBe(true);
  });

  it("is told its item if the task does not name it", async () => {
    const scratch = await createScratch({}, () => "Fine.");
    await scratch.run(each("echo src/one.js", 'work [shape=tab, prompt="Review it"]'));
    expect(scratch.prompt(0)).toMatch(/Review it\n\n## Your item.*src\/one\.js/s);
  });

  it("after the join gets a bounded summary with the failures first, and can read the rest", async () => {
    const scratch = await createScratch({}, ({ turn, request }) =>
      turn === 0
        ? calls("shell", { command: `grep -c END "${/whole result is in (.*)/.exec(textOf(request))[1]}"` })
        : done(),
    );
    const say = ({ context }) => ({
      status: context.get("item") === "200" ? "fail" : "success",
      output: `${"word ".repeat(600)}END`,
    });
    const body = each("seq 200", "work [type=say]", "", 'sum [prompt="Sum up"] join -> sum -> exit');
    await scratch.run(body, { handlers: { say }, sandbox: undefined, permissions: undefined });
    expect(scratch.prompt(0)).toMatch(/200 items: 199 success, 1 fail\.\n\n### 200: fail.*more are not shown/s);
    expect(textOf({ messages: scratch.client.requests[0].messages.slice(1) }).length).toBeLessThan(25_000);
    expect(scratch.prompt(1)).toMatch(/^400$/m);
    const all = JSON.parse(readFileSync(/whole result is in (.*)/.exec(scratch.prompt(0))[1], "utf8"));
    expect(all[7]).toMatchObject({
      id: "8",
      item: "8",
      status: "success",
      output: expect.stringMatching(/^(word ){600}END$/),
    });
  });
});

it("a pilot shows its results and the cost of the rest, which events and the journal fold alike", async () => {
  const scratch = await createScratch();
  const spend = ({ context, charge }) => {
    charge({ costUsd: 0.25, tokens: 1, unpricedTokens: 0 });
    return context.get("item") === "2" ? { status: "fail", failureReason: "too hard" } : { status: "success" };
  };
  const paused = await scratch.run(each("seq 10", "work [type=spend]", "pilot=2"), { handlers: { spend } });
  expect(paused.reason).toMatch(
    /2 of 10 items.*\n- 2: fail, \$0\.25 \(.*too hard.*\n- 1: success, \$0\.25\nSo far they cost \$0\.50\. The rest is projected to cost \$2\.00/,
  );

  const fold = new RunFold();
  for (const event of scratch.events) fold.apply(event);
  const [report] = fold.fans.values();
  expect(report).toMatchObject({ node: "each", costUsd: 0.5, counts: { success: 1, fail: 1, pending: 8, running: 0 } });
  expect(report.items[1]).toMatchObject({
    number: 2,
    label: "2",
    status: "fail",
    costUsd: 0.25,
    endedAt: expect.any(Number),
  });
  expect([...historyOf(scratch.store.journal(runFormat, paused.runId).read()).fans.values()]).toEqual([report]);
});
